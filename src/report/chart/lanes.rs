//! One lane for each resource: its state over time, with its changes and findings.

use askama::Template;

use super::frame::{Bar, Frame};
use crate::history::FindingKind;
use crate::record::Time;
use crate::report::digest::Digest;
use crate::report::render::display::{local_time, qualified_name};
use crate::text::printable;

#[derive(Template)]
#[template(path = "lanes.html")]
pub struct Lanes {
    frame: Frame,
    lanes: Vec<Lane>,
    others: usize,
}

struct Lane {
    kind: String,
    source: String,
    name: String,
    link: Option<String>,
    track: Track,
}

/// What is drawn along one resource's time.
pub struct Track {
    pub states: Vec<Bar>,
    pub blind: Vec<Bar>,
    pub marks: Vec<Mark>,
}

pub struct Mark {
    pub x: f64,
    pub is_finding: bool,
    pub title: String,
}

impl Track {
    pub fn of(frame: &Frame, digest: &Digest, blind: &[(Time, Time)]) -> Track {
        let mark = |at: Time, is_finding: bool, text: &str| {
            frame.holds(at).then(|| Mark {
                x: frame.x(at),
                is_finding,
                title: format!("{} {}", local_time(at, frame.zone), printable(text)),
            })
        };
        let mut marks = Vec::new();
        for change in &digest.changes {
            marks.extend(mark(change.at, false, &change.summary.to_string()));
        }
        for finding in &digest.findings {
            if finding.kind != FindingKind::CoverageGap {
                marks.extend(mark(finding.started_at, true, finding.kind.word()));
            }
        }
        marks.dedup_by(|next, kept| {
            next.is_finding == kept.is_finding && (next.x - kept.x).abs() < 0.2
        });
        let mut blind = blind.to_vec();
        if digest.evidence_until < frame.to
            && digest
                .states
                .last()
                .is_some_and(|(_, state)| state.is_some())
        {
            blind.push((digest.evidence_until, Time::MAX));
        }
        Track {
            states: frame.states(digest),
            blind: frame.blind(&blind),
            marks,
        }
    }
}

impl Lanes {
    /// `others` is how many resources go without a lane.
    pub fn new(frame: Frame, others: usize) -> Lanes {
        Lanes {
            frame,
            lanes: Vec::new(),
            others,
        }
    }

    fn has_several_sources(&self) -> bool {
        self.lanes
            .iter()
            .any(|it| it.source != self.lanes[0].source)
    }

    pub fn add(&mut self, digest: &Digest, link: Option<String>, blind: &[(Time, Time)]) {
        let subject = &digest.subject;
        self.lanes.push(Lane {
            kind: subject.kind.clone(),
            source: subject.source.clone(),
            name: qualified_name(&subject.namespace, &subject.name),
            link,
            track: Track::of(&self.frame, digest, blind),
        });
    }
}
