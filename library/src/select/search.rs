//! One walk down the tree.

use gemmsmith_schema::wire::{DataType, MatchingRow, Node, Predicate, Solution};

use super::loaded::{Branch, Loaded};
use super::tables::{Table, TableSearch};
use super::{Device, Query, Selector};
use crate::Error;

/// What the runtime offers for a problem.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Answer<'s> {
    /// The solutions, best first.
    pub solutions: Vec<&'s Solution>,
    /// How many of the first are certain. The runtime ranks the others with a model of the GPU that
    /// is not reproduced here, so their order is an estimate.
    pub certain: usize,
    /// How many of the last come from no table, but from the scan of all solutions. They are not
    /// tuned for the problem, and the runtime's order among them varies.
    pub scanned: usize,
    /// The way to them, if it was asked for, each step with its depth.
    pub steps: Vec<(usize, Step<'s>)>,
}

/// Something that a search met. `failed` is the predicate that did not hold.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum Step<'s> {
    /// A branch.
    Row {
        predicate: &'s Predicate,
        failed: Option<&'s Predicate>,
    },
    /// The choice by transposes.
    Operation { name: &'static str, found: bool },
    /// A lazy file.
    File { stem: &'s str },
    /// A table.
    Table { kind: &'s str, rows: usize },
    /// A solution, with the key of the row that named it. A rejected one appears once.
    Candidate {
        key: &'s [i64],
        solution: &'s Solution,
        failed: Option<&'s Predicate>,
    },
    /// Nothing multiplies in XFloat32, so the search starts again for Float.
    Retry,
    /// The tables gave too few, so all solutions are tried.
    Scan,
}

pub(super) struct Search<'s, 'q> {
    pub selector: &'s Selector,
    pub device: &'q Device<'q>,
    pub query: &'q Query,
    pub count: usize,
    pub explains: bool,
    pub scans: bool,
    pub answer: Answer<'s>,
}

impl<'s> Search<'s, '_> {
    pub fn run(mut self) -> Result<Answer<'s>, Error> {
        let master = &self.selector.master;
        self.descend(master, &master.root, 0)?;
        if self.answer.solutions.is_empty() && self.query.math_op == DataType::XFloat32 {
            self.note(0, Step::Retry);
            let query = &Query {
                math_op: DataType::Float,
                ..self.query.clone()
            };
            return Search { query, ..self }.run();
        }
        if self.scans {
            self.scan()?;
        }
        Ok(self.answer)
    }

    pub fn note(&mut self, depth: usize, step: Step<'s>) {
        if self.explains {
            self.answer.steps.push((depth, step));
        }
    }

    pub fn wanted(&self) -> usize {
        self.count - self.answer.solutions.len()
    }

    fn offer(&mut self, solution: &'s Solution) {
        let answer = &mut self.answer;
        answer.certain += usize::from(answer.certain == answer.solutions.len());
        answer.solutions.push(solution);
    }

    fn descend(&mut self, file: &'s Loaded, branch: &'s Branch, depth: usize) -> Result<(), Error> {
        match branch {
            Branch::Rows(rows) => {
                for (predicate, below) in rows {
                    if self.wanted() == 0 {
                        break;
                    }
                    let failed = self.query.fails(predicate, self.device, None);
                    self.note(depth, Step::Row { predicate, failed });
                    if failed.is_none() {
                        self.descend(file, below, depth + 1)?;
                    }
                }
                Ok(())
            }
            Branch::Operations(operations) => {
                let name = self.query.operation();
                let below = operations.iter().find(|(each, _)| each == name);
                let found = below.is_some();
                self.note(depth, Step::Operation { name, found });
                below.map_or(Ok(()), |(_, below)| self.descend(file, below, depth))
            }
            // A child that has children does not load, so `file` is the master.
            &Branch::Child(position) => {
                let stem = &file.stems[position];
                self.note(depth, Step::File { stem });
                let child = self.selector.child(position)?;
                self.descend(child, &child.root, depth)
            }
            &Branch::Table(position) => {
                let table = &file.tables[position];
                self.note_table(depth, &table.distance, table.rows.len());
                self.search_table(file, table, depth + 1)
            }
            Branch::Plain(node) => self.search_node(file, node, depth),
        }
    }

    fn note_table(&mut self, depth: usize, kind: &'s str, rows: usize) {
        self.note(depth, Step::Table { kind, rows });
    }

    fn search_node(&mut self, file: &'s Loaded, node: &'s Node, depth: usize) -> Result<(), Error> {
        let refuse = |cause: &str| Err(Error::about(&file.path, cause));
        match node {
            Node::Single { index } => {
                let solution = file.solution(*index)?;
                if self.wanted() > 0 && self.accepts(solution, &[], depth) {
                    self.offer(solution);
                }
            }
            Node::FreeSize { table } => self.note_table(depth, node.tag(), table.len()),
            Node::Prediction { table } | Node::MLPClassification { table } => {
                self.note_table(depth, node.tag(), table.len());
                self.estimate(file, table, depth + 1)?;
            }
            Node::ProblemMap { .. } => return refuse("a problem map is not keyed by operation"),
            _ => {
                return refuse(&format!(
                    "tables of the type {} cannot be searched",
                    node.tag()
                ));
            }
        }
        Ok(())
    }

    fn search_table(
        &mut self,
        file: &'s Loaded,
        table: &'s Table,
        depth: usize,
    ) -> Result<(), Error> {
        let query = self.query;
        let wanted = self.wanted();
        let runtime = self.selector.runtime;
        // Thousands of rows share a few solutions.
        let mut rejected = Vec::new();
        let usable = |row: &'s MatchingRow| {
            let position = file.position(row.index)?;
            if rejected.get(position) == Some(&true) {
                return Ok(false);
            }
            let accepted = self.accepts(&file.solutions[position], &row.key, depth);
            if !accepted {
                rejected.resize(file.solutions.len(), false);
                rejected[position] = true;
            }
            Ok(accepted)
        };
        let search = TableSearch::new(&file.path, table, query, usable)?;
        for index in search.run(&table.distance, wanted, runtime)? {
            self.offer(file.solution(index)?);
        }
        Ok(())
    }

    fn estimate(&mut self, file: &'s Loaded, table: &[i32], depth: usize) -> Result<(), Error> {
        let mut ranked = table
            .iter()
            .map(|&index| file.solution(index))
            .collect::<Result<Vec<_>, _>>()?;
        ranked.sort_by_cached_key(|solution| self.query.cost(&solution.size_mapping, self.device));
        for solution in ranked {
            if self.wanted() > 0 && self.accepts(solution, &[], depth) {
                self.answer.solutions.push(solution);
            }
        }
        Ok(())
    }

    /// The first of its own predicates that keeps `solution` from taking the problem.
    pub fn refusal(&self, solution: &'s Solution) -> Option<&'s Predicate> {
        let own = [&solution.hardware_predicate, &solution.problem_predicate];
        let mut predicates = own.into_iter().chain(&solution.task_predicate);
        predicates.find_map(|each| {
            self.query
                .fails(each, self.device, Some(&solution.size_mapping))
        })
    }

    fn accepts(&mut self, solution: &'s Solution, key: &'s [i64], depth: usize) -> bool {
        let failed = self.refusal(solution);
        self.note(
            depth,
            Step::Candidate {
                key,
                solution,
                failed,
            },
        );
        failed.is_none()
    }
}
