//! Reads a query from flags or from query parameters, which have the same names.

use std::fmt::Display;
use std::io::Read;

use clap::{Args, ValueEnum};

use super::Query;
use crate::history::{FindingKind, Outcome, Test, is_release_id, record_id_prefix};
use crate::policy::Policy;
use crate::record::repository::is_hash_prefix;
use crate::record::{Span, Time, parse_zone};
use crate::text::{decoded, joined, shortened};
use crate::{Error, Result};

const REPEATABLE: [&str; 12] = [
    "source",
    "namespace",
    "kind",
    "name",
    "author",
    "outcome",
    "change",
    "ticket",
    "authorisation",
    "finding",
    "release",
    "commit",
];

/// The filters as they were typed.
#[derive(Debug, Clone, Default, Args)]
#[command(next_help_heading = "Filters")]
pub struct Filters {
    /// The start of the period: a date, a time, or how long ago, such as 2h
    #[arg(long, value_name = "TIME")]
    from: Option<String>,
    /// The end of the period, which is not part of it
    #[arg(long, value_name = "TIME")]
    to: Option<String>,
    /// A period of one hour each way
    #[arg(long, value_name = "TIME")]
    around: Option<String>,
    /// Judge as things stood at this time
    #[arg(long, value_name = "TIME")]
    at: Option<String>,
    /// The zone of times that name none, such as Europe/Paris [default: UTC]
    #[arg(long, value_name = "ZONE")]
    tz: Option<String>,
    /// Only this source; like the filters below, it may be repeated
    #[arg(long)]
    source: Vec<String>,
    /// Only this namespace; "" is what has none
    #[arg(long, short = 'n')]
    namespace: Vec<String>,
    /// Only these kinds of resource, as in Deployment,StatefulSet
    #[arg(long, value_delimiter = ',')]
    kind: Vec<String>,
    /// Only resources of this name
    #[arg(long)]
    name: Vec<String>,
    /// Only what this identity did, or what was done on its behalf
    #[arg(long)]
    author: Vec<String>,
    /// Only these outcomes or states, as in failed,pending
    #[arg(long, value_delimiter = ',')]
    outcome: Vec<String>,
    /// Only the change with this id
    #[arg(long, value_name = "ID")]
    change: Vec<String>,
    /// Only the changes under this ticket
    #[arg(long)]
    ticket: Vec<String>,
    /// Only the changes with this authorisation: pass, unknown or fail
    #[arg(long, value_delimiter = ',', value_name = "RESULT")]
    authorisation: Vec<String>,
    /// Only findings of these kinds, and the changes that have one, as in unapproved,untested
    #[arg(long, value_delimiter = ',', value_name = "KIND")]
    finding: Vec<String>,
    /// Only the release with this id, and its changes
    #[arg(long, value_name = "ID")]
    release: Vec<String>,
    /// Only what this commit made or merged; seven digits of its hash are enough
    #[arg(long, value_name = "HASH")]
    commit: Vec<String>,
    /// Tell an incident, or draw a pack's sample, a release at a time
    #[arg(long)]
    by_release: bool,
    /// Judge all time by this file in place of the recorded policies; the report is marked as a what-if
    #[arg(long, value_name = "FILE", value_parser = policy_text)]
    policy: Option<String>,
    /// Judge with this in place of the policy's; the report is marked as a what-if
    #[arg(long, value_name = "DURATION")]
    stuck_after: Option<String>,
    /// Include baselines, and what controllers do by themselves
    #[arg(long)]
    all: bool,
    /// In an incident report, replace people's names by neutral labels
    #[arg(long)]
    anonymous: bool,
}

/// The text of a policy file that has no faults. Only the command line gets here: no query parameter names a file.
pub fn policy_text(path: &str) -> Result<String, String> {
    let mut bytes = Vec::new();
    let read =
        std::fs::File::open(path).and_then(|file| file.take(4 << 20).read_to_end(&mut bytes));
    read.map_err(|error| format!("cannot read {path}: {error}"))?;
    let text = std::io::read_to_string(decoded(&bytes[..], None)).unwrap_or("\u{fffd}".into());
    // Damaged UTF-16 decodes to replacement characters, and a policy must not change in silence.
    let is_garbled = text.contains('\u{fffd}') && str::from_utf8(&bytes).is_err();
    let checked = if is_garbled {
        Err("it is not text in UTF-8 or UTF-16".into())
    } else {
        Policy::parse(&text)
    };
    checked.map_err(|faults| joined(faults.lines().map(|it| format!("{path}: {it}")), "\n"))?;
    Ok(text.replace("\r\n", "\n"))
}

impl Filters {
    /// Takes query parameters, which have the flags' names with `_` for `-`.
    pub fn from_pairs(pairs: impl IntoIterator<Item = (String, String)>) -> Result<Filters> {
        let mut filters = Filters::default();
        let mut given = Vec::new();
        for (name, value) in pairs {
            let name = name.replace('-', "_");
            if given.contains(&name) {
                return Err(Error::Input(format!(
                    "the parameter `{name}` is given twice"
                )));
            } else if !REPEATABLE.contains(&name.as_str()) {
                given.push(name.clone());
            }
            let not_boolean = |_| Error::Input(format!("`{name}` is true or false"));
            match name.as_str() {
                "from" => filters.from = Some(value),
                "to" => filters.to = Some(value),
                "around" => filters.around = Some(value),
                "at" => filters.at = Some(value),
                "tz" => filters.tz = Some(value),
                "stuck_after" => filters.stuck_after = Some(value),
                "source" => filters.source.push(value),
                "namespace" => filters.namespace.push(value),
                "kind" => filters.kind.extend(value.split(',').map(str::to_owned)),
                "name" => filters.name.push(value),
                "author" => filters.author.push(value),
                "outcome" => filters.outcome.extend(value.split(',').map(str::to_owned)),
                "change" => filters.change.push(value),
                "ticket" => filters.ticket.push(value),
                "authorisation" => filters
                    .authorisation
                    .extend(value.split(',').map(str::to_owned)),
                "finding" => filters.finding.extend(value.split(',').map(str::to_owned)),
                "release" => filters.release.push(value),
                "commit" => filters.commit.push(value),
                "by_release" => filters.by_release = value.parse().map_err(not_boolean)?,
                "anonymous" => filters.anonymous = value.parse().map_err(not_boolean)?,
                "all" => filters.all = value.parse().map_err(not_boolean)?,
                _ => {
                    let known = "from, to, around, at, tz, source, namespace, kind, name, author, outcome, change, \
                                 ticket, authorisation, finding, release, commit, by_release, stuck_after, all and anonymous";
                    return Err(Error::Input(format!(
                        "there is no filter {:?}; there are {known}",
                        shortened(&name, 40)
                    )));
                }
            }
        }
        Ok(filters)
    }

    /// The query parameters that `from_pairs` takes back.
    pub fn to_pairs(&self) -> Result<Vec<(&'static str, String)>> {
        if self.policy.is_some() {
            return Err(Error::Input("a service judges only by its recorded policies, so --policy needs the ledger itself".into()));
        }
        let single = [
            ("from", &self.from),
            ("to", &self.to),
            ("around", &self.around),
            ("at", &self.at),
            ("tz", &self.tz),
            ("stuck_after", &self.stuck_after),
        ];
        let lists = [
            &self.source,
            &self.namespace,
            &self.kind,
            &self.name,
            &self.author,
            &self.outcome,
            &self.change,
            &self.ticket,
            &self.authorisation,
            &self.finding,
            &self.release,
            &self.commit,
        ];
        let flags = [
            ("by_release", self.by_release),
            ("all", self.all),
            ("anonymous", self.anonymous),
        ];
        let mut pairs = Vec::new();
        pairs.extend(
            single
                .into_iter()
                .filter_map(|(name, value)| Some((name, value.clone()?))),
        );
        for (name, values) in REPEATABLE.into_iter().zip(lists) {
            pairs.extend(values.iter().map(|it| (name, it.clone())));
        }
        pairs.extend(
            flags
                .into_iter()
                .filter(|it| it.1)
                .map(|(name, _)| (name, "true".into())),
        );
        Ok(pairs)
    }

    /// `now` is what relative times count back from.
    pub fn query(&self, now: Time) -> Result<Query> {
        self.read(now).map_err(Error::Input)
    }

    fn read(&self, now: Time) -> Result<Query, String> {
        // An unset shell variable must not give a report which says that nothing happened.
        let named = [
            ("source", &self.source),
            ("kind", &self.kind),
            ("name", &self.name),
            ("author", &self.author),
            ("ticket", &self.ticket),
        ];
        for (name, values) in named {
            if values.iter().any(String::is_empty) {
                return Err(format!(
                    "the filter `{name}` is empty; leave it out to admit all"
                ));
            }
        }
        let zone =
            parse_zone(self.tz.as_deref().unwrap_or("UTC")).map_err(|why| format!("tz: {why}"))?;
        let time = |name: &str, text: &Option<String>| {
            let time = text.as_deref().map(|text| Time::typed(text, zone, now));
            time.transpose().map_err(|why| format!("{name}: {why}"))
        };
        let around = time("around", &self.around)?;
        let hour = Span::seconds(3600);
        let from = time("from", &self.from)?.or(around.map(|middle| middle - hour));
        let to = time("to", &self.to)?.or(around.map(|middle| middle + hour));
        if from.zip(to).is_some_and(|(from, to)| from >= to) {
            return Err(
                "the period is empty: `to` must be later than `from`, and is not itself part of the period".into()
            );
        }
        if let Some(wrong) = self.change.iter().find(|id| record_id_prefix(id).is_none()) {
            return Err(format!(
                "{:?} is not a change id, which is chg- and 20 hex digits",
                shortened(wrong, 40)
            ));
        }
        if let Some(wrong) = self.release.iter().find(|id| !is_release_id(id)) {
            return Err(format!(
                "{:?} is not a release id, which is rel- and 20 hex digits",
                shortened(wrong, 40)
            ));
        }
        let commits: Vec<String> = self
            .commit
            .iter()
            .map(|it| it.trim().to_ascii_lowercase())
            .collect();
        if let Some(wrong) = commits.iter().find(|it| !is_hash_prefix(it)) {
            return Err(format!(
                "{:?} is not a commit, which is 7 to 64 hex digits",
                shortened(wrong, 40)
            ));
        }
        Ok(Query {
            purpose: Default::default(),
            from,
            to,
            at: time("at", &self.at)?,
            zone,
            sources: self.source.clone(),
            namespaces: self.namespace.clone(),
            kinds: self.kind.iter().map(|it| it.trim().into()).collect(),
            names: self.name.clone(),
            authors: self.author.clone(),
            outcomes: read_words("outcome", &self.outcome, Outcome::ALL)?,
            tickets: self.ticket.clone(),
            authorisations: read_words("authorisation", &self.authorisation, Test::ALL)?,
            findings: read_words("finding", &self.finding, FindingKind::ALL)?,
            stuck_after: self.stuck_after.as_deref().map(str::parse).transpose()?,
            changes: self.change.clone(),
            releases: self.release.clone(),
            commits,
            by_release: self.by_release,
            policy: self.policy.clone(),
            all: self.all,
            anonymous: self.anonymous,
            limited: false,
        })
    }
}

fn read_words<T: Copy + Into<&'static str>>(
    noun: &str,
    typed: &[String],
    all: &[T],
) -> Result<Vec<T>, String> {
    let known: Vec<&str> = all.iter().map(|it| (*it).into()).collect();
    let read = |word: &String| {
        let place = known
            .iter()
            .position(|it| it.eq_ignore_ascii_case(word.trim()));
        place
            .map(|place| all[place])
            .ok_or_else(|| unknown_word(noun, word, &known))
    };
    typed.iter().map(read).collect()
}

/// Reads one of an enum's words, or says which words there are.
pub(super) fn one_of<T: ValueEnum>(noun: &str, word: &str) -> Result<T, String> {
    T::from_str(word, true).map_err(|_| {
        let values = T::value_variants().iter().filter_map(T::to_possible_value);
        let known: Vec<String> = values.map(|it| it.get_name().into()).collect();
        unknown_word(noun, word, &known)
    })
}

fn unknown_word(noun: &str, word: &str, known: &[impl Display]) -> String {
    let word = shortened(word, 40);
    format!(
        "there is no {noun} {word:?}; there are {}",
        joined(known, ", ")
    )
}

#[cfg(test)]
mod tests {
    use chrono_tz::Tz;

    use super::*;

    fn read(pairs: &[(&str, &str)]) -> Result<Query> {
        Filters::from_pairs(
            pairs
                .iter()
                .map(|(name, value)| ((*name).into(), (*value).into())),
        )?
        .query(Time::now())
    }

    #[test]
    fn no_parameter_is_passed_over() {
        assert_eq!(
            read(&[("namespace", ""), ("namespace", "shop")])
                .unwrap()
                .namespaces,
            ["", "shop"]
        );
        for name in [
            "from",
            "to",
            "around",
            "at",
            "tz",
            "stuck_after",
            "all",
            "anonymous",
        ]
        .iter()
        .chain(&REPEATABLE)
        {
            assert_eq!(read(&[(name, "")]).is_ok(), *name == "namespace", "{name}");
        }
        for twice in [
            [("from", "1h"), ("from", "2h")],
            [("stuck_after", "1h"), ("stuck-after", "2h")],
        ] {
            assert!(
                read(&twice)
                    .unwrap_err()
                    .to_string()
                    .contains("given twice")
            );
        }
    }

    #[test]
    fn a_zone_is_read_in_any_case() {
        assert_eq!(
            read(&[("tz", "europe/paris")]).unwrap().zone,
            Tz::Europe__Paris
        );
        assert_eq!(read(&[("tz", "utc")]).unwrap().zone, Tz::UTC);
    }
}
