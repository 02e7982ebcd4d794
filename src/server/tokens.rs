//! Tokens and rules of access, and what they allow, read from verified `token` records. No I/O.

use std::collections::HashMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::caller::Caller;
pub use super::caller::Role;
use crate::record::body::Admits;
use crate::record::{Bytes, Delivery, DigestKey, Hash, Record, Resource, Time, body, types};

/// Lets secret scanners, and our own log, know a token when they see one.
const PREFIX: &str = "askgot_";

/// One token or rule, as the ledger knows it.
#[derive(Debug, Clone)]
pub struct Grant {
    /// The record that made the token.
    pub seq: u64,
    pub created_at: Time,
    pub revoked_at: Option<Time>,
    pub token: body::Token,
    pub(super) caller: Arc<Caller>,
}

impl Grant {
    fn new(record: &Record, token: body::Token) -> Grant {
        let caller = Caller {
            name: token.name.clone(),
            credential: if token.admits.is_some() {
                "rule"
            } else {
                "token"
            },
            roles: token.roles.clone(),
            sources: token.sources.clone(),
            namespaces: token.namespaces.clone(),
            expires_at: token.expires_at,
            delivery: Delivery::Token {
                name: token.name.clone(),
            },
            rules: Vec::new(),
        };
        Grant {
            seq: record.header.seq,
            created_at: record.header.recorded_at,
            revoked_at: None,
            token,
            caller: Arc::new(caller),
        }
    }

    pub fn name(&self) -> &str {
        &self.token.name
    }

    /// Why the token no longer works.
    pub fn lapsed(&self, now: Time) -> Option<String> {
        match (self.revoked_at, self.token.expires_at) {
            (Some(at), _) => Some(format!("was revoked at {at}")),
            (None, Some(at)) if at <= now => Some(format!("expired at {at}")),
            _ => None,
        }
    }

    pub fn sources(&self) -> Option<&[String]> {
        self.caller.source_limit()
    }

    pub fn namespaces(&self) -> Option<&[String]> {
        self.caller.namespace_limit()
    }
}

/// Every token that a ledger has had, by digest.
#[derive(Default)]
pub struct Tokens(HashMap<Hash, Arc<Grant>>);

impl Tokens {
    /// Takes verified control records, in order.
    pub fn from_records(records: &[Record]) -> Tokens {
        let mut grants: HashMap<Hash, Arc<Grant>> = HashMap::new();
        for record in records.iter().filter(|record| record.is(types::TOKEN)) {
            let Some(token) = record.read_body::<body::Token>() else {
                continue;
            };
            if !token.revoked {
                grants
                    .entry(token.digest)
                    .or_insert_with(|| Arc::new(Grant::new(record, token)));
            } else if let Some(grant) = grants.get_mut(&token.digest) {
                let grant = Arc::make_mut(grant);
                grant.revoked_at.get_or_insert(record.header.recorded_at);
            }
        }
        Tokens(grants)
    }

    pub fn get(&self, digest: &Hash) -> Option<&Arc<Grant>> {
        self.0.get(digest)
    }

    /// Oldest first.
    pub fn all(&self) -> Vec<&Grant> {
        let mut all: Vec<&Grant> = self.0.values().map(|grant| &**grant).collect();
        all.sort_by_key(|grant| grant.seq);
        all
    }

    /// The rules that are in force, oldest first.
    pub fn rules(&self) -> impl Iterator<Item = (&Grant, &Admits)> {
        let now = Time::now();
        self.all()
            .into_iter()
            .filter(move |it| it.lapsed(now).is_none())
            .filter_map(|it| Some((it, it.token.admits.as_ref()?)))
    }

    /// The body that records a new grant, and a token's secret.
    pub fn grant(
        &self,
        new: NewGrant,
        key: &DigestKey,
    ) -> Result<(body::Token, Option<String>), String> {
        new.check()?;
        let is_in_force =
            |grant: &Grant| grant.name() == new.name && grant.lapsed(Time::now()).is_none();
        if !new.another && self.all().into_iter().any(is_in_force) {
            return Err(format!(
                "a token named `{}` is in force; revoke it, or add --another",
                new.name
            ));
        }
        let secret = format!("{PREFIX}{}", Bytes::<24>::random());
        let token = body::Token {
            name: new.name,
            digest: digest(key, &secret).expect("a new token is well formed"),
            roles: new.roles,
            sources: new.sources,
            namespaces: new.namespaces,
            expires_at: new.expires_at,
            revoked: false,
            admits: new.admits,
        };
        let secret = token.admits.is_none().then_some(secret);
        Ok((token, secret))
    }

    /// The bodies that revoke the grants of a name. There are none if all were revoked before.
    pub fn revocations(&self, name: &str, number: Option<u64>) -> Result<Vec<body::Token>, String> {
        let mut named = self.all();
        named.retain(|grant| {
            grant.name() == name && number.is_none_or(|number| number == grant.seq)
        });
        if named.is_empty() {
            return Err(format!(
                "there is no such token named `{name}`; see `askgot token list`"
            ));
        }
        named.retain(|grant| grant.revoked_at.is_none());
        Ok(named
            .iter()
            .map(|grant| body::Token {
                revoked: true,
                ..grant.token.clone()
            })
            .collect())
    }
}

/// A token to make, or with `admits` a rule.
#[derive(Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"name": "ci", "roles": ["spec"], "another": true})))]
pub struct NewGrant {
    pub name: String,
    pub roles: Vec<String>,
    #[serde(default)]
    pub sources: Vec<String>,
    #[serde(default)]
    pub namespaces: Vec<String>,
    #[schema(value_type = Option<String>, format = DateTime)]
    pub expires_at: Option<Time>,
    /// Make it although one of this name is in force.
    #[serde(default)]
    pub another: bool,
    /// `{"group": NAME}`, `{"person": NAME}`, or `{"pipeline": {"issuer", "audience", "claims"}}`.
    #[schema(value_type = Option<Object>)]
    pub admits: Option<Admits>,
}

impl NewGrant {
    fn check(&self) -> Result<(), String> {
        let mut names = vec![("NAME", &self.name)];
        names.extend(self.sources.iter().map(|it| ("--source", it)));
        names.extend(self.namespaces.iter().map(|it| ("--namespace", it)));
        let roles: Result<Vec<Role>, _> = self.roles.iter().map(|it| it.parse()).collect();
        let roles = roles.ok().filter(|it| !it.is_empty()).ok_or(
            "give one or more roles: spec, status, approve, relay, read, comment, admin or manage",
        )?;
        if roles.contains(&Role::Manage) && self.sources.len() + self.namespaces.len() > 0 {
            return Err(
                "the role `manage` cannot be limited, as its holder can make any token".into(),
            );
        }
        if self
            .sources
            .iter()
            .chain(&self.namespaces)
            .any(|it| it.contains('*'))
        {
            return Err("--source and --namespace are whole names, and take no `*`; repeat the flag for each".into());
        }
        match &self.admits {
            Some(Admits::Group(name)) => names.push(("--group", name)),
            Some(Admits::Person(name)) => names.push(("--person", name)),
            Some(Admits::Pipeline(trust)) => super::trust::check(trust)?,
            None => {}
        }
        for (field, value) in names {
            Resource::check_name(field, value)?;
            if value.is_empty() || value.trim() != value {
                return Err(format!(
                    "`{field}` is empty, or starts or ends with a space"
                ));
            }
        }
        Ok(())
    }
}

/// `None` for text that is no token of ours.
pub fn digest(key: &DigestKey, token: &str) -> Option<Hash> {
    Bytes::<24>::from_hex(token.strip_prefix(PREFIX)?).map(|_| key.digest("token", &[token]))
}

/// The text with `[token]` in the place of each token, for the log.
pub fn redact(text: &str) -> String {
    let mut pieces = text.split(PREFIX);
    let mut kept = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let rest = piece.trim_start_matches(|c: char| c.is_ascii_hexdigit());
        if piece.len() - rest.len() >= 16 {
            kept.extend(["[token]", rest]);
        } else {
            kept.extend([PREFIX, piece]);
        }
    }
    kept
}
