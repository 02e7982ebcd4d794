//! `askgot token`: tokens, and rules for people and pipelines.

use std::collections::BTreeMap;
use std::path::PathBuf;

use clap::{Args, Subcommand};
use reqwest::Method;

use crate::cli::Context;
use crate::cli::output::say;
use crate::ingest::client::Client;
use crate::record::body::{Admits, Trust};
use crate::record::{Draft, Span, Time, body, json, types};
use crate::server::tokens::{Grant, NewGrant, Role, Tokens};
use crate::text::{counted, joined, read_file};
use crate::{Error, Result};

const TRUST_EXAMPLES: &str = "Example:
  askgot token trust deploy --role spec --issuer https://token.actions.githubusercontent.com \\
    --audience https://askgot.example.com --claim repository=acme/shop --claim ref=refs/heads/main";

#[derive(Subcommand)]
pub enum Command {
    /// Make a token and print it; the ledger keeps only its digest
    #[command(
        after_help = "Example:\n  askgot token create ci --role spec --namespace payments --expires 90d"
    )]
    Create(NewToken),
    /// Let a group or a person sign in through the identity provider
    #[command(
        after_help = "Examples:\n  askgot token allow engineers --group platform --role comment\n  askgot token allow auditor --person kim@audit.example --role comment --expires 90d"
    )]
    Allow {
        #[command(flatten)]
        new: NewToken,
        /// A group, as the provider names it
        #[arg(long, required_unless_present = "person", conflicts_with = "person")]
        group: Option<String>,
        /// One person, by the claim that names them
        #[arg(long)]
        person: Option<String>,
    },
    /// Let a pipeline use the tokens that its platform signs, so that it stores no secret
    #[command(after_help = TRUST_EXAMPLES)]
    Trust {
        #[command(flatten)]
        new: NewToken,
        #[command(flatten)]
        trust: NewTrust,
    },
    /// List the tokens and rules, with those that have expired or were revoked
    #[command(after_help = "Example:\n  askgot token list")]
    List {
        /// Print JSON Lines
        #[arg(long)]
        json: bool,
    },
    /// Revoke the tokens and rules of a name; a running service refuses them within a second
    #[command(after_help = "Example:\n  askgot token revoke ci")]
    Revoke {
        name: String,
        /// Only the token with this number in `token list`
        #[arg(long)]
        number: Option<u64>,
    },
}

#[derive(Args)]
pub struct NewToken {
    /// Its name. That of a token is the author of what it writes
    name: String,
    /// What it may do; repeat for several
    #[arg(
        long = "role",
        required = true,
        value_delimiter = ',',
        value_name = "ROLE"
    )]
    roles: Vec<Role>,
    /// Limit it to this source, for reading and writing; repeat for several
    #[arg(long = "source", value_name = "SOURCE")]
    sources: Vec<String>,
    /// Limit it to this namespace, for reading and writing; repeat for several
    #[arg(long = "namespace", value_name = "NAMESPACE")]
    namespaces: Vec<String>,
    /// When it stops working: a duration such as 90d, a date in UTC, or a time [default: never]
    #[arg(long, value_name = "WHEN", value_parser = expiry)]
    expires: Option<Time>,
    /// Make it although a token of this name is in force, so as to replace that one without a pause
    #[arg(long)]
    another: bool,
}

#[derive(Args)]
pub struct NewTrust {
    /// Who signs the tokens, exactly as their claim `iss` says
    #[arg(long, value_name = "URL")]
    issuer: String,
    /// Whom they must be meant for; use the service's address
    #[arg(long)]
    audience: String,
    /// What a claim must be; a closing * stands for any text. Repeat for several, of which all must hold
    #[arg(long, value_name = "NAME=VALUE")]
    claim: Vec<String>,
    /// Where the issuer's keys are [default: where its discovery document says]
    #[arg(long, value_name = "URL")]
    keys_url: Option<String>,
    /// Trust only the certificates in this PEM file for the issuer
    #[arg(long, value_name = "FILE")]
    issuer_ca_file: Option<PathBuf>,
    /// The issuer's public keys as a JSON Web Key Set, if the service cannot reach it
    #[arg(long, value_name = "FILE", conflicts_with_all = ["keys_url", "issuer_ca_file"])]
    keys_file: Option<PathBuf>,
}

impl NewTrust {
    fn read(self) -> Result<Admits> {
        let mut claims = BTreeMap::new();
        for claim in &self.claim {
            let is_new = claim
                .split_once('=')
                .is_some_and(|(name, value)| claims.insert(name.into(), value.into()).is_none());
            if !is_new {
                return Err(Error::Input(format!(
                    "--claim takes NAME=VALUE, and each name once, unlike `{claim}`"
                )));
            }
        }
        let read = |path: Option<PathBuf>| path.as_deref().map(read_file).transpose();
        Ok(Admits::Pipeline(Trust {
            issuer: self.issuer,
            audience: self.audience,
            claims,
            keys_url: self.keys_url,
            ca: read(self.issuer_ca_file)?,
            keys: read(self.keys_file)?,
        }))
    }
}

impl NewToken {
    fn grant(self, admits: Option<Admits>) -> NewGrant {
        NewGrant {
            name: self.name,
            roles: self.roles.iter().map(|role| role.word().into()).collect(),
            sources: self.sources,
            namespaces: self.namespaces,
            expires_at: self.expires,
            another: self.another,
            admits,
        }
    }
}

fn expiry(text: &str) -> Result<Time, String> {
    let now = Time::now();
    let time = text
        .parse()
        .or_else(|_| format!("{text}T00:00:00Z").parse());
    match time.or_else(|_| text.parse().map(|span: Span| now + span)) {
        Ok(time) if time > now => Ok(time),
        Ok(_) => Err("that is not in the future".into()),
        Err(_) => Err(
            "give a duration such as 90d, a date such as 2027-01-31, or a time with a zone".into(),
        ),
    }
}

impl Command {
    pub async fn run(self, context: &Context, client: Option<Client>) -> Result<()> {
        let client = client.as_ref();
        let new = match self {
            Command::Create(new) => new.grant(None),
            Command::Allow { new, group, person } => {
                new.grant(group.map(Admits::Group).or(person.map(Admits::Person)))
            }
            Command::Trust { new, trust } => new.grant(Some(trust.read()?)),
            Command::List { json: true } => {
                return recorded(context, client)
                    .await?
                    .all()
                    .into_iter()
                    .try_for_each(|it| say(as_json(it)));
            }
            Command::List { json: false } => return list(&recorded(context, client).await?),
            Command::Revoke { name, number } => {
                return revoke(context, client, &name, number).await;
            }
        };
        let told = format!(
            "Recorded the rule `{}`. It admits {}.",
            new.name,
            whom(new.admits.as_ref())
        );
        say(issue(context, client, new).await?.unwrap_or(told))
    }
}

async fn recorded(context: &Context, client: Option<&Client>) -> Result<Tokens> {
    if let Some(client) = client {
        return Ok(Tokens::from_records(
            &client.control_records(types::TOKEN).await?,
        ));
    }
    let mut snapshot = context.ledger().await?.snapshot().await?;
    snapshot.authenticate(&context.key_file()?.require()?)?;
    Ok(Tokens::from_records(&snapshot.control_records().await?))
}

/// Makes a token with these roles, and no limits.
pub async fn unlimited_token(context: &Context, name: &str, roles: &[Role]) -> Result<String> {
    let new = NewGrant {
        name: name.into(),
        roles: roles.iter().map(|it| it.word().into()).collect(),
        ..NewGrant::default()
    };
    Ok(issue(context, None, new).await?.unwrap_or_default())
}

/// Records the grant, and gives a token's secret.
async fn issue(
    context: &Context,
    client: Option<&Client>,
    new: NewGrant,
) -> Result<Option<String>> {
    if let Some(client) = client {
        let answer = client
            .change(
                Method::POST,
                &["v1", "tokens"],
                &[],
                serde_json::json!(new).to_string(),
            )
            .await?;
        return Ok(answer["token"].as_str().map(String::from));
    }
    let tokens = recorded(context, None).await?;
    let (grant, secret) = tokens
        .grant(new, context.key_file()?.require()?.digest())
        .map_err(Error::Input)?;
    record(context, vec![grant]).await.map(|_| secret)
}

async fn revoke(
    context: &Context,
    client: Option<&Client>,
    name: &str,
    number: Option<u64>,
) -> Result<()> {
    let count = match client {
        Some(client) => {
            let query = Vec::from_iter(number.map(|it| ("number", it.to_string())));
            json::items(
                &client
                    .change(
                        Method::DELETE,
                        &["v1", "tokens", name],
                        &query,
                        String::new(),
                    )
                    .await?["seqs"],
            )
            .len()
        }
        None => {
            record(
                context,
                recorded(context, None)
                    .await?
                    .revocations(name, number)
                    .map_err(Error::Input)?,
            )
            .await?
        }
    };
    match count {
        0 => say(format!(
            "`{name}` was revoked already. Nothing was recorded."
        )),
        _ => say(format!(
            "Revoked {} named `{name}`.",
            counted(count as u64, "token")
        )),
    }
}

async fn record(context: &Context, tokens: Vec<body::Token>) -> Result<usize> {
    if tokens.is_empty() {
        return Ok(0);
    }
    let draft = |token| Draft::ledger_wide(types::TOKEN, context.delivery().as_author(), token);
    Ok(context
        .recorder()
        .await?
        .record(tokens.into_iter().map(draft).collect())
        .await?
        .len())
}

fn whom(admits: Option<&Admits>) -> String {
    match admits {
        None => "its holder".into(),
        Some(Admits::Group(name)) => format!("the group {name}"),
        Some(Admits::Person(name)) => name.clone(),
        Some(Admits::Pipeline(trust)) => {
            let claims = trust
                .claims
                .iter()
                .map(|(name, value)| format!("{name}={value}"));
            format!(
                "tokens from {} for {} with {}",
                trust.issuer,
                trust.audience,
                joined(claims, " and ")
            )
        }
    }
}

fn state(grant: &Grant) -> &'static str {
    match (grant.revoked_at, grant.lapsed(Time::now())) {
        (Some(_), _) => "revoked",
        (None, Some(_)) => "expired",
        (None, None) => "in force",
    }
}

fn as_json(grant: &Grant) -> serde_json::Value {
    let token = &grant.token;
    serde_json::json!({
        "number": grant.seq, "name": token.name, "state": state(grant), "roles": token.roles,
        "sources": token.sources, "namespaces": token.namespaces, "created_at": grant.created_at,
        "expires_at": token.expires_at, "revoked_at": grant.revoked_at,
        "admits": token.admits,
    })
}

fn list(tokens: &Tokens) -> Result<()> {
    if tokens.all().is_empty() {
        return say("There are no tokens. Make one with `askgot token create NAME --role ROLE`.");
    }
    let mut table = comfy_table::Table::new();
    table.load_style(comfy_table::presets::NOTHING);
    table.set_header([
        "number",
        "name",
        "state",
        "roles",
        "sources",
        "namespaces",
        "created",
        "expires",
        "admits",
    ]);
    let all_or =
        |limits: Option<&[String]>| limits.map_or("all".into(), |limits| limits.join(", "));
    let minute = |time: Time| time.utc().format("%Y-%m-%dT%H:%MZ").to_string();
    for grant in tokens.all() {
        table.add_row([
            grant.seq.to_string(),
            grant.name().into(),
            state(grant).into(),
            grant.token.roles.join(", "),
            all_or(grant.sources()),
            all_or(grant.namespaces()),
            minute(grant.created_at),
            grant.token.expires_at.map_or("never".into(), minute),
            whom(grant.token.admits.as_ref()),
        ]);
    }
    say(table.trim_fmt())
}
