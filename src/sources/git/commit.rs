//! Reads a commit object.

use crate::record::Time;
use crate::record::repository::Commit;
use crate::text::shortened;

const MAX_TITLE_CHARS: usize = 200;
const MAX_NAME_CHARS: usize = 120;
const MAX_CO_AUTHORS: usize = 50;

/// The address in `Name <address>`, or else the name.
fn identity(text: &str) -> String {
    let (name, rest) = text.split_once('<').unwrap_or((text, ""));
    let address = rest.split('>').next().unwrap_or_default().trim();
    shortened(
        if address.is_empty() {
            name.trim()
        } else {
            address
        },
        MAX_NAME_CHARS,
    )
    .into()
}

/// The time in `Name <address> SECONDS ZONE`.
fn time(text: &str) -> Option<Time> {
    let seconds: i64 = text
        .rsplit('>')
        .next()?
        .split_whitespace()
        .next()?
        .parse()
        .ok()?;
    Some(Time::from_micros(seconds.saturating_mul(1_000_000)).clamp(Time::MIN, Time::MAX))
}

/// Gives the author, the time of committing, and what the object itself says.
pub fn parse(hash: &str, object: &[u8]) -> Result<(String, Time, Commit), String> {
    let text = String::from_utf8_lossy(object);
    let (head, message) = text.split_once("\n\n").unwrap_or((&text, ""));
    let all = |name: &'static str| {
        head.lines()
            .filter_map(move |it| it.strip_prefix(name)?.strip_prefix(' '))
    };
    let (author, committer) = (
        all("author").next().unwrap_or_default(),
        all("committer").next().unwrap_or_default(),
    );
    let at = time(committer)
        .ok_or_else(|| format!("the commit {hash} has no time, or is larger than 4 MiB"))?;
    let co_author = |line: &str| {
        let (key, value) = line.split_once(':')?;
        key.trim()
            .eq_ignore_ascii_case("co-authored-by")
            .then(|| identity(value))
    };
    let commit = Commit {
        commit: hash.into(),
        parents: all("parent").map(String::from).collect(),
        title: shortened(message.lines().next().unwrap_or_default(), MAX_TITLE_CHARS).into(),
        authored_at: time(author).unwrap_or(at),
        committer: identity(committer),
        co_authors: message
            .lines()
            .filter_map(co_author)
            .take(MAX_CO_AUTHORS)
            .collect(),
        signed: all("gpgsig").chain(all("gpgsig-sha256")).next().is_some(),
        merges: None,
        touches: None,
    };
    Ok((identity(author), at, commit))
}
