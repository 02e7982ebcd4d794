//! What `reports/rules/findings.yaml` says of each kind of finding.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::{FindingKind, Severity};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct About {
    pub severity: Severity,
    pub title: String,
    pub meaning: String,
}

static ABOUT: LazyLock<HashMap<FindingKind, About>> = LazyLock::new(|| {
    serde_saphyr::from_str(include_str!("../../../reports/rules/findings.yaml"))
        .expect("findings.yaml is valid")
});

impl FindingKind {
    pub fn about(self) -> &'static About {
        &ABOUT[&self]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_is_explained() {
        for kind in FindingKind::ALL {
            assert!(kind.about().meaning.ends_with('.'), "{kind:?}");
        }
    }
}
