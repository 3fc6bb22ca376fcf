//! One walk down the tree.

use gemmsmith_schema::wire::{DataType, MatchingRow, Node, Predicate, Property, Solution};

use super::tables::TableSearch;
use super::{Device, Loaded, Query, Selector};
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
}

pub(super) struct Search<'s, 'q> {
    pub selector: &'s Selector,
    pub device: &'q Device<'q>,
    pub query: &'q Query,
    pub count: usize,
    pub explains: bool,
    pub answer: Answer<'s>,
}

impl<'s> Search<'s, '_> {
    pub fn run(mut self) -> Result<Answer<'s>, Error> {
        let master = &self.selector.master;
        self.descend(master, &master.library.library, 0)?;
        if self.answer.solutions.is_empty() && self.query.math_op == DataType::XFloat32 {
            self.note(0, Step::Retry);
            let query = &Query {
                math_op: DataType::Float,
                ..self.query.clone()
            };
            return Search { query, ..self }.run();
        }
        Ok(self.answer)
    }

    fn note(&mut self, depth: usize, step: Step<'s>) {
        if self.explains {
            self.answer.steps.push((depth, step));
        }
    }

    fn wanted(&self) -> usize {
        self.count - self.answer.solutions.len()
    }

    fn offer(&mut self, solution: &'s Solution) {
        let answer = &mut self.answer;
        answer.certain += usize::from(answer.certain == answer.solutions.len());
        answer.solutions.push(solution);
    }

    fn descend(&mut self, file: &'s Loaded, node: &'s Node, depth: usize) -> Result<(), Error> {
        let refuse = |cause: &str| Err(Error::about(&file.path, cause));
        match node {
            Node::Hardware { rows } | Node::Problem { rows } => {
                for row in rows {
                    if self.wanted() == 0 {
                        break;
                    }
                    let (predicate, failed) = (
                        &row.predicate,
                        self.query.fails(&row.predicate, self.device, None),
                    );
                    self.note(depth, Step::Row { predicate, failed });
                    if failed.is_none() {
                        self.descend(file, &row.library, depth + 1)?;
                    }
                }
            }
            Node::ProblemMap {
                property: Property::OperationIdentifier,
                map,
            } => {
                let name = self.query.operation();
                let child = map.0.iter().find(|(key, _)| key == name);
                self.note(
                    depth,
                    Step::Operation {
                        name,
                        found: child.is_some(),
                    },
                );
                if let Some((_, child)) = child {
                    self.descend(file, child, depth)?;
                }
            }
            Node::ProblemMap { .. } => return refuse("a problem map is not keyed by operation"),
            Node::Placeholder { value } if std::ptr::eq(file, &self.selector.master) => {
                self.note(depth, Step::File { stem: value });
                let child = self.selector.child(value)?;
                self.descend(child, &child.library.library, depth)?;
            }
            Node::Placeholder { .. } => return refuse("a lazy child holds a placeholder"),
            Node::Matching {
                properties,
                table,
                distance,
            } => {
                self.note(
                    depth,
                    Step::Table {
                        kind: distance,
                        rows: table.len(),
                    },
                );
                self.search_table(file, properties, table, distance, depth + 1)?;
            }
            Node::Single { index } => {
                let solution = file.solution(*index)?;
                if self.wanted() > 0 && self.accepts(solution, &[], depth) {
                    self.offer(solution);
                }
            }
            Node::FreeSize { table } => self.note(
                depth,
                Step::Table {
                    kind: node.tag(),
                    rows: table.len(),
                },
            ),
            Node::Prediction { table } | Node::MLPClassification { table } => {
                self.note(
                    depth,
                    Step::Table {
                        kind: node.tag(),
                        rows: table.len(),
                    },
                );
                self.estimate(file, table, depth + 1)?;
            }
            Node::GranularitySelection | Node::DecisionTree => {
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
        properties: &[Property],
        table: &'s [MatchingRow],
        distance: &str,
        depth: usize,
    ) -> Result<(), Error> {
        let (query, wanted, runtime) = (self.query, self.wanted(), self.selector.runtime);
        // Thousands of rows share a few solutions.
        let mut rejected = Vec::new();
        let usable = |row: &'s MatchingRow| {
            let position = file.position(row.index)?;
            if rejected.get(position) == Some(&true) {
                return Ok(false);
            }
            let accepted = self.accepts(&file.library.solutions[position], &row.key, depth);
            if !accepted {
                rejected.resize(file.library.solutions.len(), false);
                rejected[position] = true;
            }
            Ok(accepted)
        };
        let search = TableSearch::new(file, properties, table, query, usable)?;
        for index in search.run(distance, wanted, runtime)? {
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

    fn accepts(&mut self, solution: &'s Solution, key: &'s [i64], depth: usize) -> bool {
        let own = [&solution.hardware_predicate, &solution.problem_predicate];
        let mut predicates = own.into_iter().chain(&solution.task_predicate);
        let failed = predicates.find_map(|each| {
            self.query
                .fails(each, self.device, Some(&solution.size_mapping))
        });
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
