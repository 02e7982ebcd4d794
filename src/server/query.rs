//! Query parameters, read strictly: a mistyped or repeated one is an error, never ignored.

use axum::extract::FromRequestParts;
use axum::http::request::Parts;

use super::caller::Caller;
use super::problem::Problem;
use crate::record::Time;
use crate::report::{Filters, Query};
use crate::text::shortened;

/// Names and values, in order.
pub struct Params(pub Vec<(String, String)>);

impl<S: Sync> FromRequestParts<S> for Params {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Params, Problem> {
        let query = parts.uri.query().unwrap_or_default();
        let unreadable = || Problem::bad_request("the query is not percent-encoded UTF-8");
        let mut pairs: Vec<(String, String)> =
            serde_urlencoded::from_str(query).map_err(|_| unreadable())?;
        // Decoding puts U+FFFD in the place of bad bytes.
        let replaced: usize = pairs
            .iter()
            .map(|(_, value)| value.matches('\u{fffd}').count())
            .sum();
        if replaced > 0 && replaced > query.to_ascii_uppercase().matches("%EF%BF%BD").count() {
            return Err(unreadable());
        }
        for (name, time) in &mut pairs {
            // The `+` of a zone, sent unescaped, arrives as a space.
            if ["at", "from", "to", "around"].contains(&name.as_str())
                && let Some((moment, zone)) = time.rsplit_once(' ')
                && moment.contains(':')
                && zone.len() == 5
                && zone.starts_with(|c: char| c.is_ascii_digit())
            {
                *time = format!("{moment}+{zone}");
            }
        }
        Ok(Params(pairs))
    }
}

impl Params {
    /// The fields of a form that was posted.
    pub fn of_form(body: &str) -> Params {
        Params(serde_urlencoded::from_str(body).unwrap_or_default())
    }

    /// Fails unless each name is among these, and is given once.
    pub fn allow(&self, known: &[&str]) -> Result<(), Problem> {
        for (name, _) in &self.0 {
            if !known.contains(&name.as_str()) {
                let known = if known.is_empty() {
                    "none".into()
                } else {
                    known.join(", ")
                };
                let name = shortened(name, 60);
                return Err(Problem::bad_request(format!(
                    "unknown parameter `{name}`; this route takes {known}"
                )));
            }
        }
        self.refuse_repeats(known)
    }

    pub fn refuse_repeats(&self, names: &[&str]) -> Result<(), Problem> {
        for name in names {
            if self.0.iter().filter(|(given, _)| given == name).count() > 1 {
                let detail = format!("the parameter `{name}` is given twice");
                return Err(Problem::bad_request(detail));
            }
        }
        Ok(())
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0
            .iter()
            .find(|(given, _)| given == name)
            .map(|(_, value)| value.as_str())
    }

    /// Removes a parameter, and gives its value unless that is blank.
    pub fn take(&mut self, name: &str) -> Option<String> {
        let taken = self.0.extract_if(.., |(given, _)| given == name).last();
        taken
            .map(|(_, value)| value)
            .filter(|it| !it.trim().is_empty())
    }

    pub fn flag(&self, name: &str) -> Result<bool, Problem> {
        self.get(name)
            .unwrap_or("false")
            .parse()
            .map_err(|_| Problem::bad_request(format!("`{name}` is true or false")))
    }

    pub fn number(&self, name: &str) -> Result<Option<u64>, Problem> {
        self.get(name).map(|text| number(name, text)).transpose()
    }
}

pub fn number(name: &str, text: &str) -> Result<u64, Problem> {
    text.parse()
        .map_err(|_| Problem::bad_request(format!("`{name}` must be a whole number, 0 or more")))
}

/// A report's filters, kept to what the caller may read.
pub fn report_query(
    pairs: impl IntoIterator<Item = (String, String)>,
    caller: &Caller,
) -> Result<Query, Problem> {
    let mut query = Filters::from_pairs(pairs)?.query(Time::now())?;
    for source in &query.sources {
        caller.require_source(source).map_err(Problem::forbidden)?;
    }
    for namespace in &query.namespaces {
        caller
            .require_namespace(namespace)
            .map_err(Problem::forbidden)?;
    }
    if !query.limit_to(&caller.sources, &caller.namespaces) {
        let detail = format!(
            "the {}'s limits exclude what was asked for",
            caller.credential
        );
        return Err(Problem::forbidden(detail));
    }
    Ok(query)
}
