//! What hipBLASLt does when its tables give fewer solutions than were asked for.

use std::collections::HashSet;

use gemmsmith_schema::wire::{Node, Predicate};

use super::loaded::{Branch, Loaded};
use super::search::{Search, Step};
use crate::Error;

impl<'s> Search<'s, '_> {
    /// Adds any other solutions that accept the problem. The runtime's order depends on what it has
    /// loaded before; this one is that of the tree.
    pub(super) fn scan(&mut self) -> Result<(), Error> {
        let (master, before) = (&self.selector.master, self.answer.solutions.len());
        if self.wanted() > 0 {
            self.note(0, Step::Scan);
            self.scan_branch(master, &master.root)?;
        }
        self.answer.scanned = self.answer.solutions.len() - before;
        Ok(())
    }

    fn scan_branch(&mut self, file: &'s Loaded, branch: &'s Branch) -> Result<(), Error> {
        if self.wanted() == 0 {
            return Ok(());
        }
        match branch {
            Branch::Rows(rows) => {
                for (predicate, below) in rows {
                    if self.is_scanned(predicate) {
                        self.scan_branch(file, below)?;
                    }
                }
                Ok(())
            }
            Branch::Operations(operations) => {
                let name = self.query.operation();
                let below = operations.iter().find(|(each, _)| each == name);
                below.map_or(Ok(()), |(_, below)| self.scan_branch(file, below))
            }
            &Branch::Child(position) => {
                let child = self.selector.child(position)?;
                self.scan_branch(child, &child.root)
            }
            &Branch::Table(position) => self.scan_all(file, file.tables[position].indices()),
            Branch::Plain(Node::Single { index }) => self.scan_all(file, &[*index]),
            Branch::Plain(Node::FreeSize { table }) => {
                self.scan_all(file, &Vec::from_iter(table.iter().map(|row| row.index)))
            }
            // A table that ranks has offered all that it can.
            Branch::Plain(_) => Ok(()),
        }
    }

    /// The runtime asks a row only about the device and Stream-K. One for other types is passed over
    /// too, since all its solutions would refuse.
    fn is_scanned(&self, row: &Predicate) -> bool {
        match self.query.fails(row, self.device, None) {
            None => true,
            Some(_) if matches!(row, Predicate::AMDGPU { .. }) => false,
            Some(failed) => !matches!(
                failed,
                Predicate::ExperimentalStreamK | Predicate::TypesEqual { .. }
            ),
        }
    }

    fn scan_all(&mut self, file: &'s Loaded, indices: &[i32]) -> Result<(), Error> {
        let offered: HashSet<_> = self
            .answer
            .solutions
            .iter()
            .map(|each| each.index)
            .collect();
        for &index in indices.iter().filter(|index| !offered.contains(index)) {
            let solution = file.solution(index)?;
            if self.wanted() > 0 && self.refusal(solution).is_none() {
                let (key, failed) = (&[][..], None);
                self.note(
                    1,
                    Step::Candidate {
                        key,
                        solution,
                        failed,
                    },
                );
                self.answer.solutions.push(solution);
            }
        }
        Ok(())
    }
}
