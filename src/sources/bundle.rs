//! Input that is no stream of documents: a folder, or several files that make sense only together.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::Sender;
use crate::record::{Draft, Record};

/// Gives a file's text as UTF-8, whatever its compression and byte-order mark.
pub type Open = fn(&Path) -> io::Result<Box<dyn Read>>;

/// What an import says of a bundle, beside its paths.
#[derive(Debug, Clone, Default, clap::Args)]
#[command(next_help_heading = "Clones and runs")]
pub struct BundleFlags {
    /// The branch of a clone to record [default: the one that is checked out]
    #[arg(long)]
    pub branch: Option<String>,
    #[command(flatten)]
    pub run: RunFlags,
}

#[derive(Debug, Clone, Default, clap::Args)]
pub struct RunFlags {
    /// The ticket of a Terraform or OpenTofu run
    #[arg(long)]
    pub ticket: Option<String>,
    /// The commit that the run applies
    #[arg(long, value_name = "HASH")]
    pub commit: Option<String>,
    /// The person for whom a pipeline makes the run
    #[arg(long, value_name = "PERSON")]
    pub on_behalf_of: Option<String>,
}

impl RunFlags {
    pub fn is_empty(&self) -> bool {
        self.ticket.is_none() && self.commit.is_none() && self.on_behalf_of.is_none()
    }
}

pub enum Yield {
    Record(Box<Draft>),
    Skipped(&'static str),
    /// Something for whoever imports to know.
    Remark(String),
}

pub struct Bundle<'a> {
    pub paths: &'a [PathBuf],
    pub sender: &'a Sender,
    pub namespace: Option<&'a str>,
    pub flags: &'a BundleFlags,
    pub open: Open,
    /// The records of one ledger-wide type that the ledger has already.
    pub recorded: &'a dyn Fn(&str) -> Result<Vec<Record>, String>,
    pub emit: &'a mut dyn FnMut(Yield) -> Result<(), String>,
}

impl Bundle<'_> {
    pub fn add(&mut self, draft: Draft) -> Result<(), String> {
        (self.emit)(Yield::Record(Box::new(draft)))
    }

    pub fn remark(&mut self, text: impl Into<String>) -> Result<(), String> {
        (self.emit)(Yield::Remark(text.into()))
    }
}
