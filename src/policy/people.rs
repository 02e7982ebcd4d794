//! Which person an identity stands for, and whether two identities are known to be two people.

use std::sync::LazyLock;

use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::{Patterns, Policy};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Identities {
    placeholders: Patterns,
    machines: Patterns,
    fillers: Vec<String>,
    spellings: Vec<(String, String)>,
    given_names: Vec<Vec<String>>,
}

static IDENTITIES: LazyLock<Identities> = LazyLock::new(|| {
    let yaml = include_str!("../../reports/rules/people.yaml");
    serde_saphyr::from_str(yaml).expect("people.yaml is valid")
});

static GIVEN_NAMES: LazyLock<Vec<Vec<String>>> = LazyLock::new(|| {
    let respell = |forms: &Vec<String>| forms.iter().map(|it| respelt(it)).collect();
    IDENTITIES.given_names.iter().map(respell).collect()
});

fn addresses(identity: &str) -> Vec<&str> {
    let tokens = identity.split(|c: char| !c.is_alphanumeric() && !"@._%+-'".contains(c));
    let is_address = |token: &&str| {
        token
            .split_once('@')
            .is_some_and(|(name, host)| !name.is_empty() && !host.is_empty())
    };
    tokens
        .filter(is_address)
        .map(|token| token.trim_matches(['.', '\'']))
        .collect()
}

/// An identity without the issuer, prefix, role or display name around it, in lower case.
fn bare(identity: &str) -> String {
    let identity = identity.trim();
    let bare = match addresses(identity)[..] {
        [address] => address,
        [] if !identity.starts_with("system:") => identity
            .rsplit(['#', ':', '/', '\\'])
            .next()
            .unwrap_or(identity),
        _ => identity,
    };
    let bare: String = bare.trim().nfc().flat_map(char::to_lowercase).collect();
    // Mail to `name+tag@host` reaches `name@host`.
    match bare
        .split_once('+')
        .and_then(|(name, rest)| Some((name, rest.split_once('@')?.1)))
    {
        Some((name, host))
            if !name.contains('@') && !name.bytes().all(|it| it.is_ascii_digit()) =>
        {
            format!("{name}@{host}")
        }
        _ => bare,
    }
}

/// A number or a GUID, which may be anyone's.
fn is_opaque(name: &str) -> bool {
    name.len() >= 6
        && name.contains(|c: char| c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_hexdigit() || c == '-')
}

fn respelt(name: &str) -> String {
    let plain: String = name.nfd().filter(|c| !is_combining_mark(*c)).collect();
    IDENTITIES
        .spellings
        .iter()
        .fold(plain, |name, (from, to)| name.replace(from, to))
}

/// The words of a name as a login would spell them.
fn name_words(identity: &str) -> Vec<String> {
    let bare = bare(identity);
    let name = bare.split('@').next().unwrap_or_default();
    let name = respelt(name);
    let words = name
        .split(|c: char| !c.is_alphanumeric())
        .map(str::to_owned);
    words
        .filter(|word| !word.is_empty() && !IDENTITIES.fillers.contains(word))
        .collect()
}

fn may_be_one_word(a: &String, b: &String) -> bool {
    let is_initial = |short: &str, long: &str| {
        short.len() == 1 && short.starts_with(char::is_alphabetic) && long.starts_with(short)
    };
    a == b
        || is_initial(a, b)
        || is_initial(b, a)
        || GIVEN_NAMES
            .iter()
            .any(|it| it.contains(a) && it.contains(b))
}

/// Whether `short` may be `long` with words left out, reordered, shortened or run together.
fn may_abbreviate(short: &[String], long: &[String]) -> bool {
    if let ([login], [first, .., last]) = (short, long) {
        let initial = |word: &str| {
            word.chars()
                .take(1)
                .filter(|c| c.is_alphabetic())
                .collect::<String>()
        };
        let forms = |(a, b): (&String, &String)| {
            [
                format!("{a}{b}"),
                format!("{}{b}", initial(a)),
                format!("{a}{}", initial(b)),
            ]
        };
        let is_run_on = [(first, last), (last, first)]
            .into_iter()
            .flat_map(forms)
            .any(|it| it == *login);
        return is_run_on && login != first && login != last;
    }
    let mut unmatched: Vec<&String> = long.iter().collect();
    for word in short {
        let same = unmatched.iter().position(|it| *it == word);
        match same.or_else(|| unmatched.iter().position(|it| may_be_one_word(it, word))) {
            Some(index) => unmatched.remove(index),
            None => return false,
        };
    }
    short
        .iter()
        .any(|word| word.len() > 1 && long.contains(word))
}

pub fn is_placeholder(identity: &str) -> bool {
    IDENTITIES.placeholders.matches_any_case(identity.trim())
}

impl Policy {
    pub(super) fn listed_person(&self, identity: &str) -> Option<&String> {
        if self.people.is_empty() {
            return None;
        }
        let spellings = [identity.trim(), &bare(identity)];
        let has =
            |identities: &Patterns| spellings.iter().any(|it| identities.matches_any_case(it));
        self.people
            .iter()
            .find(|(_, identities)| has(identities))
            .map(|(person, _)| person)
    }

    pub fn lists(&self, identity: &str) -> bool {
        self.listed_person(identity).is_some()
    }

    /// One name for all of a person's identities.
    pub fn person(&self, identity: &str) -> String {
        self.listed_person(identity)
            .map_or_else(|| bare(identity), |person| person.to_lowercase())
    }

    /// Whether an identity is on a list as it is written, bare, or as its person.
    pub fn is_among(&self, identity: &str, list: &Patterns) -> bool {
        list.matches_any_case(identity)
            || list.matches_any_case(&bare(identity))
            || list.matches_any_case(&self.person(identity))
    }

    /// Whether an identity stands for one person, and says which.
    pub fn is_person(&self, identity: &str) -> bool {
        if self.lists(identity) {
            return true;
        }
        let name = bare(identity);
        let mut lists = self.machines.iter().chain([&IDENTITIES.machines]);
        let is_machine = lists
            .any(|list| list.matches_any_case(identity.trim()) || list.matches_any_case(&name));
        let is_several = addresses(identity).len() > 1 || identity.contains(';');
        !is_machine && !is_several && !is_placeholder(identity) && !is_opaque(&name)
    }

    /// Whether nothing shows two identities to be two people: `dev-a`, `Dev A` and `dev.a@example.com`
    /// may be one, unless the policy lists both.
    pub fn may_be_one_person(&self, a: &str, b: &str) -> bool {
        if let (Some(a), Some(b)) = (self.listed_person(a), self.listed_person(b)) {
            return a == b;
        }
        let is_part =
            |bare: &str, whole: &str| match (&name_words(bare)[..], &name_words(whole)[..]) {
                ([word], [first, .., last]) if !bare.contains('@') => {
                    let is_name = |it: &String| it.len() > 1 && it.chars().all(char::is_alphabetic);
                    is_name(first) && is_name(last) && (word == first || word == last)
                }
                _ => false,
            };
        if is_part(a, b) || is_part(b, a) {
            return true;
        }
        let (a, b) = (name_words(a), name_words(b));
        a.concat() == b.concat() || may_abbreviate(&a, &b) || may_abbreviate(&b, &a)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_address_is_one_person_in_any_wrapping() {
        for identity in [
            "Dev-A@example.com",
            "oidc:dev-a@example.com",
            "https://login.example.com/v2.0#dev-a@example.com",
            "\"A, Dev\" <dev-a@example.com>",
            "Dev A (dev-a@example.com)",
            "arn:aws:sts::111122223333:assumed-role/admin/dev-a@example.com",
            "dev-a+ops@example.com",
        ] {
            assert_eq!(
                Policy::default().person(identity),
                "dev-a@example.com",
                "{identity}"
            );
            assert!(Policy::default().is_person(identity), "{identity}");
        }
    }

    #[test]
    fn shared_accounts_bots_and_lists_are_nobody() {
        for identity in [
            "N/A",
            "kubernetes-admin",
            "System Administrator",
            "renovate[bot]",
            "coderabbitai",
            "Copilot",
            "oidc:ci",
            "arn:aws:sts::111122223333:assumed-role/admin/EKSGetTokenAuth",
            "https://accounts.example.com#104839201938",
            "a@example.com, b@example.com",
        ] {
            assert!(!Policy::default().is_person(identity), "{identity}");
        }
    }

    #[test]
    fn names_that_look_alike_may_be_one_person() {
        let policy = Policy::default();
        for other in [
            "dev-a",
            "A, Dev",
            "EXAMPLE\\deva",
            "dev.a@example.org",
            "dev-a-admin@example.com",
        ] {
            assert!(
                policy.may_be_one_person("dev-a@example.com", other),
                "{other}"
            );
        }
        for (a, b) in [
            ("José Doe", "jose.doe@example.com"),
            ("juergen.groß@example.com", "Jürgen Gross"),
            ("jdoe@example.com", "John Doe"),
            ("doej", "John Q. Doe"),
            ("Jane Doe", "Jane K. Doe"),
            ("Doe, J.", "Jane Doe"),
            ("bob.doe", "Robert Doe"),
            ("Jane", "jane.doe@example.com"),
        ] {
            assert!(policy.may_be_one_person(a, b), "{a}");
        }
        for (a, b) in [
            ("dev-a", "dev-b"),
            ("dev-a", "lead-a"),
            ("dev-1", "dev-12"),
            ("lead", "lead-2"),
            ("Jane Doe", "John Doe"),
        ] {
            assert!(!policy.may_be_one_person(a, b), "{a}");
        }
    }
}
