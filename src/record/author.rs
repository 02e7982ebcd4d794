//! Who did it, how we know, and who delivered the record.

use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;

/// How an author is known. The recorder stamps it; no input can.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize, IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Attribution {
    Authenticated,
    Relayed,
    Asserted,
    Inferred,
    #[default]
    #[serde(other)]
    Unknown,
}

impl Attribution {
    pub fn word(self) -> &'static str {
        self.into()
    }
}

/// Everything in a record that can point to a person, so that one erasure removes it all.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Author {
    #[serde(skip_serializing_if = "String::is_empty")]
    pub name: String,
    pub attribution: Attribution,
    /// Ties a forge's login to the address in commits.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub email: String,
    /// The identity that was assumed, under impersonation.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub acting_as: String,
    /// Tells apart people who share a cloud role.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub session: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub address: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub agent: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workload: Option<Box<Workload>>,
    /// `token:NAME`, `person:NAME`, `pipeline:RULE`, `webhook`, or `local:ACCOUNT` for someone who holds the key file.
    pub delivered_by: String,
}

/// What a pipeline's signed token says of the run. What its issuer does not say is empty.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Workload {
    pub issuer: String,
    pub subject: String,
    pub repository: String,
    pub commit: String,
    pub run: String,
    /// Who started the run.
    pub actor: String,
}

const LOCAL_PREFIX: &str = "local:";

impl Author {
    /// Whose ids a client's `id` is unique among. Whoever holds the key file is one writer, under whatever account.
    pub(super) fn writer(&self) -> &str {
        if self.delivered_by.starts_with(LOCAL_PREFIX) {
            &self.name
        } else {
            &self.delivered_by
        }
    }
}

/// The way in which records reach the recorder.
#[derive(Debug, Clone, PartialEq)]
pub enum Delivery {
    /// Straight into the database, by this account of the operating system.
    Local {
        account: String,
    },
    Token {
        name: String,
    },
    /// By someone whom the identity provider signed in.
    Person {
        name: String,
    },
    /// By a pipeline whose signed token fits this rule.
    Pipeline {
        rule: String,
        workload: Box<Workload>,
    },
    /// By a webhook whose signature was checked.
    Webhook,
}

impl Delivery {
    pub fn stamp(&self) -> String {
        match self {
            Delivery::Local { account } => format!("{LOCAL_PREFIX}{account}"),
            Delivery::Token { name } => format!("token:{name}"),
            Delivery::Person { name } => format!("person:{name}"),
            Delivery::Pipeline { rule, .. } => format!("pipeline:{rule}"),
            Delivery::Webhook => "webhook".into(),
        }
    }

    /// The deliverer as an author.
    pub fn as_author(&self) -> Author {
        match self {
            Delivery::Local { account } => self.author(account, Attribution::Asserted),
            Delivery::Token { name } | Delivery::Person { name } => {
                self.author(name, Attribution::Authenticated)
            }
            Delivery::Pipeline { workload, .. } => Author {
                workload: Some(workload.clone()),
                ..self.author(&self.stamp(), Attribution::Authenticated)
            },
            Delivery::Webhook => self.author("", Attribution::Unknown),
        }
    }

    pub fn author(&self, name: &str, attribution: Attribution) -> Author {
        Author {
            name: name.to_owned(),
            attribution,
            delivered_by: self.stamp(),
            ..Author::default()
        }
    }
}
