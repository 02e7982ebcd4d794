//! What is sent, for a program and for a chat. No I/O.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{Event, Notice};
use crate::record::{Hash, Time};
use crate::report::render::display::resource;
use crate::text::{counted, joined, printable, shortened};

const MAX_TEXT_CHARS: usize = 1500;

#[derive(Debug, Clone)]
pub struct Message {
    /// The same each time that the message is sent.
    pub id: String,
    kind: String,
    at: Time,
    data: Value,
    /// Our own words.
    title: String,
    /// Holds users' text.
    text: String,
    url: String,
}

fn id(parts: &[&str]) -> String {
    format!(
        "msg_{}",
        Hash::of(&[parts.join("\n").as_bytes()]).prefix::<12>()
    )
}

impl Message {
    /// `origin` names the ledger, and `site` is the service's address.
    pub fn of_notice(notice: &Notice, origin: &str, site: &str) -> Message {
        let found = notice.finding.map_or("", |it| &it.about().title);
        let title = match notice.event {
            Event::New => found.into(),
            Event::Ended => format!("Ended: {found}"),
            Event::Cleared => format!("Cleared: {found}"),
            Event::Outcome => format!("Change {}", notice.state()),
        };
        let (it, words) = (&notice.subject, &notice.words);
        let by = if words.actor.is_empty() {
            String::new()
        } else {
            format!(", by {}", words.actor)
        };
        let mut data = notice.data(site);
        data["ledger"] = origin.into();
        Message {
            id: id(&[origin, &notice.number.to_string()]),
            kind: data["type"].as_str().unwrap_or_default().into(),
            at: notice.noticed_at(),
            data,
            title,
            text: format!(
                "{}{by}. {}",
                resource(&it.source, &it.kind, &it.namespace, &it.name),
                words.detail
            ),
            url: format!("{site}{}", notice.path()),
        }
    }

    /// Stands for the notices of an import of the past, which are counted by their finding or outcome. `first` is the
    /// number of the first.
    pub fn of_history(
        counts: &BTreeMap<&str, u64>,
        first: &Notice,
        origin: &str,
        site: &str,
    ) -> Message {
        let (total, url) = (counts.values().sum(), format!("{site}/findings"));
        Message {
            id: id(&[
                origin,
                "history",
                &first.number.to_string(),
                &format!("{total}"),
            ]),
            kind: "history.imported".into(),
            at: first.noticed_at(),
            data: json!({"ledger": origin, "severity": "low", "total": total, "counts": counts, "url": url}),
            title: format!("Earlier history holds {}", counted(total, "finding")),
            text: joined(
                counts
                    .iter()
                    .map(|(word, count)| format!("{word}: {count}")),
                ", ",
            ),
            url,
        }
    }

    /// Something that is wrong with a ledger as a whole. `url` may be empty.
    pub fn alarm(kind: &str, title: &str, detail: &str, origin: &str, url: &str) -> Message {
        Message {
            id: id(&[origin, kind, detail]),
            kind: kind.into(),
            at: Time::now(),
            data: json!({"ledger": origin, "severity": "high", "detail": detail, "url": url}),
            title: title.into(),
            text: format!("{origin}: {detail}"),
            url: url.into(),
        }
    }

    pub fn for_webhook(&self) -> String {
        json!({"type": self.kind, "timestamp": self.at, "data": self.data}).to_string()
    }

    pub fn for_slack(&self) -> String {
        let mut text = format!("*{}*\n`{}`\n", self.title, inert(&self.text));
        if !self.url.is_empty() {
            text += &format!("<{}|Open in Askgot> · ", self.url.replace('&', "&amp;"));
        }
        json!({"text": text + &self.id, "parse": "none", "unfurl_links": false, "unfurl_media": false}).to_string()
    }
}

/// Text that no chat turns into a mention, a link or markup, within backticks. Slack links addresses even there, so a
/// space of no width breaks them.
fn inert(text: &str) -> String {
    let mut safe = String::new();
    let text = printable(&shortened(text.trim(), MAX_TEXT_CHARS)).into_owned();
    let mut letters = text.chars().peekable();
    while let Some(letter) = letters.next() {
        let joins = letters
            .peek()
            .is_some_and(|next| next.is_alphabetic() || *next == '/');
        match letter {
            '&' => safe += "&amp;",
            '<' => safe += "&lt;",
            '>' => safe += "&gt;",
            '`' => safe.push('\''),
            '@' | '#' => safe.extend([letter, '\u{200b}']),
            '.' | ':' if joins => safe.extend([letter, '\u{200b}']),
            _ => safe.push(letter),
        }
    }
    safe
}

#[cfg(test)]
mod tests {
    use super::inert;

    #[test]
    fn users_text_neither_mentions_nor_links() {
        let safe = inert(
            "<!channel> <@U1> @here #ops `x` <https://a.example|click> www.a.example [a](http://b.example)\nv1.2",
        );
        for active in ["<", ">", "@h", "@U", "#o", "`", "://", "a.e", "\n"] {
            assert!(!safe.contains(active), "{active} in {safe}");
        }
        assert!(safe.ends_with("v1.2"));
    }
}
