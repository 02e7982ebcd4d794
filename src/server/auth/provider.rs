//! Signs people in through an OpenID Connect provider, by the code flow with PKCE.

use std::path::PathBuf;
use std::time::Duration;

use futures_util::future::BoxFuture;
use openidconnect::core::{CoreAuthenticationFlow, CoreClient, CoreProviderMetadata};
use openidconnect::{
    AsyncHttpClient, AuthorizationCode, ClientId, ClientSecret, CsrfToken, EndpointMaybeSet,
    EndpointNotSet, EndpointSet, HttpRequest, HttpResponse, IssuerUrl, Nonce, OAuth2TokenResponse,
    PkceCodeChallenge, PkceCodeVerifier, RedirectUrl, Scope, TokenResponse,
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::error::{Explain, innermost};
use crate::record::{Resource, json};
use crate::server::problem::Problem;
use crate::text::{composed, read_secret, shortened};
use crate::{Error, Result, http};

const REQUEST_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Single sign-on")]
pub struct ProviderOptions {
    /// Let people sign in through this OpenID Connect provider; `askgot token allow` says who
    #[arg(
        long,
        env = "ASKGOT_OIDC_ISSUER",
        requires = "oidc_client_id",
        value_name = "URL"
    )]
    oidc_issuer: Option<String>,
    /// The name under which the provider knows this service
    #[arg(
        long,
        env = "ASKGOT_OIDC_CLIENT_ID",
        requires = "oidc_issuer",
        value_name = "ID"
    )]
    oidc_client_id: Option<String>,
    /// The file that holds the client's secret, unless the client is public
    #[arg(
        long,
        env = "ASKGOT_OIDC_SECRET_FILE",
        requires = "oidc_issuer",
        value_name = "FILE"
    )]
    oidc_secret_file: Option<PathBuf>,
    /// What to ask for beside openid; some providers list groups only under the scope groups
    #[arg(
        long,
        env = "ASKGOT_OIDC_SCOPES",
        default_value = "email,profile",
        value_delimiter = ',',
        value_name = "SCOPES"
    )]
    oidc_scopes: Vec<String>,
    /// The claim that names a person; choose one that they cannot edit
    #[arg(
        long,
        env = "ASKGOT_OIDC_NAME_CLAIM",
        default_value = "email",
        value_name = "CLAIM"
    )]
    oidc_name_claim: String,
    /// The claim that lists their groups
    #[arg(
        long,
        env = "ASKGOT_OIDC_GROUPS_CLAIM",
        default_value = "groups",
        value_name = "CLAIM"
    )]
    oidc_groups_claim: String,
    /// Trust only the certificates in this PEM file for the provider
    #[arg(
        long,
        env = "ASKGOT_OIDC_CA_FILE",
        requires = "oidc_issuer",
        value_name = "FILE"
    )]
    oidc_ca_file: Option<PathBuf>,
}

type Client = CoreClient<
    EndpointSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointMaybeSet,
    EndpointMaybeSet,
>;

pub struct Provider {
    issuer: IssuerUrl,
    id: ClientId,
    secret: Option<ClientSecret>,
    callback: RedirectUrl,
    scopes: Vec<String>,
    name_claim: String,
    groups_claim: String,
    http: Http,
}

/// What the browser keeps while it is at the provider.
#[derive(Serialize, Deserialize)]
pub struct Attempt {
    pub state: String,
    nonce: String,
    verifier: String,
    pub next: String,
}

#[derive(Serialize, Deserialize)]
pub struct Person {
    pub name: String,
    pub groups: Vec<String>,
}

struct Http(reqwest::Client);

impl<'c> AsyncHttpClient<'c> for Http {
    type Error = Error;
    type Future = BoxFuture<'c, Result<HttpResponse>>;

    fn call(&'c self, request: HttpRequest) -> Self::Future {
        Box::pin(async move {
            let (head, body) = request.into_parts();
            let request = self
                .0
                .request(head.method, head.uri.to_string())
                .headers(head.headers)
                .body(body);
            let (status, body) = http::exchange(request).await.map_err(Error::Unavailable)?;
            let mut response = HttpResponse::new(body);
            *response.status_mut() = status;
            Ok(response)
        })
    }
}

fn not_accepted(why: impl std::fmt::Display) -> Problem {
    Problem::unauthorized(format!(
        "the identity provider's answer is not accepted: {why}"
    ))
}

impl Provider {
    /// Contacts nobody. `site` is the service's public address.
    pub fn new(options: &ProviderOptions, site: &str) -> Result<Option<Provider>> {
        let (Some(issuer), Some(id)) = (&options.oidc_issuer, &options.oidc_client_id) else {
            return Ok(None);
        };
        let url = http::url(issuer)
            .filter(http::is_private)
            .ok_or_else(|| Error::Input("--oidc-issuer must start with https://".into()))?;
        let trusted = options
            .oidc_ca_file
            .as_deref()
            .map(http::certificates_in)
            .transpose()?;
        Ok(Some(Provider {
            issuer: IssuerUrl::new(issuer.clone()).or_input("--oidc-issuer")?,
            id: ClientId::new(id.clone()),
            secret: options
                .oidc_secret_file
                .as_deref()
                .map(read_secret)
                .transpose()?
                .map(ClientSecret::new),
            callback: RedirectUrl::new(format!("{site}/login/callback"))
                .or_input("--public-url")?,
            scopes: options.oidc_scopes.clone(),
            name_claim: options.oidc_name_claim.clone(),
            groups_claim: options.oidc_groups_claim.clone(),
            http: Http(http::client(&url, REQUEST_TIMEOUT, trusted)?),
        }))
    }

    /// Reads the provider's addresses and keys anew, so that they may change at any time.
    async fn client(&self) -> Result<Client, Problem> {
        let found = CoreProviderMetadata::discover_async(self.issuer.clone(), &self.http).await;
        let found = found.map_err(|why| {
            Problem::unavailable(format!(
                "cannot reach the identity provider, {}: {}. A token still works",
                *self.issuer,
                innermost(&why)
            ))
        })?;
        Ok(
            CoreClient::from_provider_metadata(found, self.id.clone(), self.secret.clone())
                .set_redirect_uri(self.callback.clone()),
        )
    }

    /// Where to send the browser.
    pub async fn begin(&self, next: &str) -> Result<(String, Attempt), Problem> {
        let client = self.client().await?;
        let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
        let (url, state, nonce) = client
            .authorize_url(
                CoreAuthenticationFlow::AuthorizationCode,
                CsrfToken::new_random,
                Nonce::new_random,
            )
            .add_scopes(self.scopes.iter().cloned().map(Scope::new))
            .set_pkce_challenge(challenge)
            .url();
        Ok((
            url.into(),
            Attempt {
                state: state.into_secret(),
                nonce: nonce.secret().clone(),
                verifier: verifier.into_secret(),
                next: next.into(),
            },
        ))
    }

    pub async fn finish(&self, attempt: &Attempt, code: &str) -> Result<Person, Problem> {
        let client = self.client().await?;
        let exchange = client
            .exchange_code(AuthorizationCode::new(code.into()))
            .map_err(not_accepted)?;
        let answer = exchange
            .set_pkce_verifier(PkceCodeVerifier::new(attempt.verifier.clone()))
            .request_async(&self.http)
            .await
            .map_err(|why| not_accepted(innermost(&why)))?;
        let token = answer
            .id_token()
            .ok_or_else(|| not_accepted("it holds no ID token"))?;
        token
            .claims(
                &client.id_token_verifier(),
                &Nonce::new(attempt.nonce.clone()),
            )
            .map_err(|why| not_accepted(innermost(&why)))?;
        let mut claims: Value = jsonwebtoken::dangerous::insecure_decode_claims(token.to_string())
            .map_err(not_accepted)?;

        // Some providers tell no more than the subject in the ID token.
        if let Some(url) = client.user_info_url()
            && [&self.name_claim, &self.groups_claim]
                .iter()
                .any(|it| claims[it].is_null())
        {
            let more = http::fetch_json(
                self.http
                    .0
                    .get(url.as_str())
                    .bearer_auth(answer.access_token().secret()),
            )
            .await
            .map_err(not_accepted)?;
            if more["sub"] != claims["sub"] {
                return Err(not_accepted("it describes another person"));
            }
            for (name, value) in json::fields(&more) {
                if claims[name].is_null() {
                    claims[name] = value.clone();
                }
            }
        }
        self.person(&claims)
    }

    fn person(&self, claims: &Value) -> Result<Person, Problem> {
        let name = composed(json::text(&claims[&self.name_claim]).trim().into());
        if name.is_empty() {
            return Err(not_accepted(format!(
                "it lacks the claim `{}`; see --oidc-name-claim and --oidc-scopes",
                self.name_claim
            )));
        }
        Resource::check_name(&self.name_claim, &name).map_err(not_accepted)?;
        if self.name_claim == "email" && json::plain(&claims["email_verified"]) == "false" {
            return Err(not_accepted(format!(
                "the address {} is not verified",
                shortened(&name, 100)
            )));
        }
        let groups = match &claims[&self.groups_claim] {
            Value::String(one) => vec![one.clone()],
            many => json::items(many).iter().map(json::plain).collect(),
        };
        Ok(Person { name, groups })
    }
}
