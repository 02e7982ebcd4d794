//! Finishes the parts of one scope, and hands the histories to the consumer.

use std::collections::HashSet;

use rayon::prelude::*;

use super::folding::Judging;
use super::view::View;
use super::{Consumer, Merger, Needs, Query};
use crate::Result;
use crate::history::{Context, History, Part, Remarks, ScopeJudge, Subject};

pub struct Answer<'a> {
    pub query: &'a Query,
    pub needs: Needs,
    /// The parts, by name and number, that only explain others.
    pub unwanted: HashSet<(String, u64)>,
    /// Set where the query names changes: the names that have them.
    pub only: Option<Vec<String>>,
    view: Option<&'a View>,
    consumer: &'a mut dyn Consumer,
    judge: ScopeJudge,
    merger: Merger,
}

impl<'a> Answer<'a> {
    pub fn new(
        query: &'a Query,
        view: Option<&'a View>,
        consumer: &'a mut dyn Consumer,
    ) -> Answer<'a> {
        Answer {
            query,
            needs: consumer.needs(),
            unwanted: HashSet::new(),
            only: None,
            view,
            consumer,
            judge: ScopeJudge::default(),
            merger: Merger::default(),
        }
    }

    pub fn pass_over(&mut self, subject: Subject, exists: bool) {
        if self.query.admits(&subject) {
            self.consumer.pass_over(subject, exists);
        }
    }

    pub async fn take(&mut self, judging: &mut Judging<'_>, parts: Vec<Part>) -> Result<()> {
        let (context, builders) = (&judging.context, &judging.builders);
        let parts: Vec<_> = parts
            .into_par_iter()
            .map(|part| part.into_pieces(context, builders))
            .collect();
        if context.with_controls {
            let mut changes = Vec::new();
            for piece in parts.iter().flat_map(|(pieces, _)| pieces) {
                changes.extend(
                    piece
                        .changes_to_look_up(context)
                        .into_iter()
                        .map(|it| (piece.subject(), it)),
                );
            }
            if let Some(view) = self.view {
                let keys: Vec<String> = changes
                    .iter()
                    .flat_map(|(_, it)| Remarks::keys_about(it))
                    .collect();
                view.look_up_remarks(judging, keys.into_iter()).await?;
            }
            super::links::look_up(judging, self.view, &changes).await?;
        }
        for (pieces, claimed) in parts {
            for piece in self.judge.take(&judging.context, pieces, claimed) {
                self.give(piece)?;
            }
        }
        Ok(())
    }

    pub fn finish(mut self, context: &Context) -> Result<()> {
        let (waiting, unnamed) = std::mem::take(&mut self.judge).finish(context);
        for piece in waiting.into_iter().chain(unnamed) {
            self.give(piece)?;
        }
        self.merger
            .drain()
            .try_for_each(|it| self.consumer.take(&it))
    }

    fn give(&mut self, piece: History) -> Result<()> {
        let is_unwanted = !self.unwanted.is_empty()
            && self
                .unwanted
                .contains(&(piece.subject.name.clone(), piece.part));
        let is_other = self
            .only
            .as_ref()
            .is_some_and(|names| !names.contains(&piece.subject.name));
        if is_unwanted || is_other || !self.query.admits(&piece.subject) {
            return Ok(());
        }
        let history = if self.needs.merged {
            self.merger.take(piece)
        } else {
            Some(piece)
        };
        history.map_or(Ok(()), |it| self.consumer.take(&it))
    }
}
