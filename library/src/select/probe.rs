//! Asking about one kind of problem at many sizes, and learning how far each answer holds.

use gemmsmith_schema::wire::{DataType, MatchingRow, Predicate, Solution};

use super::conditions::{Condition, Demands, Size};
use super::contents::{indices, sizes_of};
use super::holds::Setting;
use super::loaded::{Branch, Loaded};
use super::search::Search;
use super::tables::speed;
use super::{Answer, Device, NO_SOLUTION, Query, Selector};
use crate::Error;
use crate::copy::is_detour;
use crate::logic::TableKind;

/// A library, a GPU, and a single packed product of any size.
pub(crate) struct Probe<'s> {
    pub selector: &'s Selector,
    pub device: Device<'s>,
    pub query: Query,
}

/// What has predicates.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Asked<'s> {
    Branch(&'s Predicate),
    Solution(&'s Solution),
}

/// A decision on a search's way. Sizes for which all fall alike get the same answer.
#[derive(Clone, Debug)]
pub(crate) enum Decision<'s> {
    /// A table went by this.
    Met(Condition),
    /// Predicates were asked about the problem with this `math_op`.
    Asked(Asked<'s>, DataType),
    /// A grid takes one of these rows, if any accepts.
    Cell(Vec<(&'s MatchingRow, &'s Solution)>, DataType),
    /// A table takes its nearest row.
    Nearest,
    /// A model or a tree chooses.
    Opaque,
}

/// A table that some size may reach.
pub(crate) struct Stop<'s> {
    /// `None` for a node that names no sizes.
    pub kind: Option<TableKind>,
    /// Whether a branch on its way asks about sizes.
    pub is_gated: bool,
    pub math_op: DataType,
    pub rows: Vec<Offer<'s>>,
}

/// A row of a [`Stop`].
#[derive(Clone, Copy)]
pub(crate) struct Offer<'s> {
    pub key: &'s [i64],
    /// M, N, K and batch; zeros without a key.
    pub size: [u64; 4],
    pub speed: f64,
    pub solution: &'s Solution,
}

/// All that sizes may reach, in the order in which it is asked.
#[derive(Default)]
pub(crate) struct Route<'s> {
    pub stops: Vec<Stop<'s>>,
    /// The branches that ask about sizes.
    pub gates: Vec<&'s Predicate>,
    /// The M, N, K and batch that `pin` has led elsewhere.
    pub pinned: Vec<[u64; 4]>,
}

impl<'s> Probe<'s> {
    /// What `select` answers.
    pub fn answer(&self, size: Size, batch: u64) -> Result<Answer<'s>, Error> {
        let query = Query {
            batch,
            ..self.query.at(size)
        };
        self.selector.heuristic(&self.device, &query, 1)
    }

    /// The answer if no row were for this very size, with its `decisions`.
    pub fn trace(&self, size: Size) -> Result<Answer<'s>, Error> {
        let query = self.query.at(size);
        Search {
            scans: true,
            traces: true,
            ..self.selector.search(&self.device, &query, 1)
        }
        .run()
    }

    pub fn demands(&self, asked: Asked<'s>, math_op: DataType) -> Demands<'s> {
        let (query, setting) = (self.query_with(math_op), self.setting(Some(asked)));
        let mut demands = Demands::default();
        let mut add = |predicate| query.add_demands(predicate, setting, &mut demands);
        match asked {
            Asked::Branch(predicate) => add(predicate),
            Asked::Solution(own) => {
                let always = [&own.hardware_predicate, &own.problem_predicate];
                always.into_iter().chain(&own.task_predicate).for_each(add);
            }
        }
        if demands.conditions.contains(&Condition::NEVER) {
            (demands.conditions, demands.others) = (vec![Condition::NEVER], Vec::new());
        }
        demands
    }

    /// Whether one of the predicates of `asked` holds at `size`.
    pub fn holds(&self, asked: Asked<'_>, predicate: &Predicate, size: Size) -> bool {
        let setting = self.setting(Some(asked));
        self.query.at(size).fails(predicate, setting).is_none()
    }

    pub fn route(&self) -> Result<Route<'s>, Error> {
        let (master, mut route) = (&self.selector.master, Route::default());
        self.follow(master, &master.root, &self.query, false, &mut route)?;
        if self.query.math_op == DataType::XFloat32 {
            let again = self.query_with(DataType::Float);
            self.follow(master, &master.root, &again, false, &mut route)?;
        }
        Ok(route)
    }

    fn query_with(&self, math_op: DataType) -> Query {
        Query {
            math_op,
            ..self.query.clone()
        }
    }

    fn setting<'a>(&'a self, asked: Option<Asked<'a>>) -> Setting<'a> {
        Setting {
            device: &self.device,
            family: self.selector.runtime.family,
            launch: match asked {
                Some(Asked::Solution(solution)) => Some(&solution.size_mapping),
                _ => None,
            },
        }
    }

    fn follow(
        &self,
        file: &'s Loaded,
        branch: &'s Branch,
        query: &Query,
        is_gated: bool,
        route: &mut Route<'s>,
    ) -> Result<(), Error> {
        let mut stop = |kind, rows| {
            route.stops.push(Stop {
                kind,
                is_gated,
                math_op: query.math_op,
                rows,
            })
        };
        match branch {
            Branch::Rows(rows) => {
                for (predicate, below) in rows {
                    let asks = query.asks_about_sizes(predicate, self.setting(None));
                    if is_detour(predicate) {
                        add_pinned(predicate, &mut route.pinned);
                    } else if asks || query.fails(predicate, self.setting(None)).is_none() {
                        route.gates.extend(asks.then_some(predicate));
                        self.follow(file, below, query, is_gated || asks, route)?;
                    }
                }
            }
            Branch::Operations(all) => {
                if let Some((_, below)) = all.iter().find(|(name, _)| name == query.operation()) {
                    self.follow(file, below, query, is_gated, route)?;
                }
            }
            &Branch::Child(position) => {
                let child = self.selector.child(position)?;
                self.follow(child, &child.root, query, is_gated, route)?;
            }
            &Branch::Table(position) => {
                let table = &file.tables[position];
                let offer = |row: &'s MatchingRow| {
                    Ok(Offer {
                        key: &row.key,
                        size: sizes_of(table, &row.key).next().unwrap_or_default(),
                        speed: speed(row),
                        solution: file.solution(row.index)?,
                    })
                };
                let rows = table.rows.iter().map(offer).collect::<Result<_, Error>>()?;
                stop(TableKind::named(&table.distance), rows);
            }
            Branch::Plain(node) => {
                let offer = |index| {
                    Ok(Offer {
                        key: &[],
                        size: [0; 4],
                        speed: 0.0,
                        solution: file.solution(index)?,
                    })
                };
                let named = indices(node).into_iter().filter(|&it| it != NO_SOLUTION);
                stop(None, named.map(offer).collect::<Result<_, Error>>()?);
            }
        }
        Ok(())
    }
}

fn add_pinned(predicate: &Predicate, sizes: &mut Vec<[u64; 4]>) {
    let (Predicate::And { value } | Predicate::Or { value }) = predicate else {
        return;
    };
    let size = |wanted: u64| {
        value.iter().find_map(|each| match each {
            &Predicate::SizeEqual { index, value } if index == wanted => Some(value),
            _ => None,
        })
    };
    match [0, 1, 3, 2].map(size) {
        [Some(m), Some(n), Some(k), batch] => sizes.push([m, n, k, batch.unwrap_or(1)]),
        _ => value.iter().for_each(|each| add_pinned(each, sizes)),
    }
}
