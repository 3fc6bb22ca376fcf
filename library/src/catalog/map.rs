//! Which solution serves which M and N, by asking the selector.

use std::collections::{BTreeMap, BTreeSet};

use crate::Error;
use crate::select::{Device, Origin, Query, Selector};

/// The axes hold the powers of two up to this.
const LARGEST_POWER: u32 = 16;
/// The most other sizes on an axis.
pub(super) const MAX_OTHER_TICKS: usize = 16;

/// Which solution serves each M and N, at one K and batch.
#[derive(Clone)]
#[non_exhaustive]
pub struct Map {
    /// The summed dimension.
    pub k: u64,
    /// Products in the batch.
    pub batch: u64,
    /// The values of M, ascending.
    pub ms: Vec<u64>,
    /// The values of N, ascending.
    pub ns: Vec<u64>,
    /// For each N, for each M, its answer.
    pub cells: Vec<Vec<Option<Cell>>>,
}

/// The answer for one size.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Cell {
    /// The solution's index in the library.
    pub index: i32,
    /// Its position in the logic that it was built from, where that is kept.
    pub logic_index: Option<i32>,
    /// Its tile's rows, columns and depth.
    pub tile: [u64; 3],
    /// Where it comes from.
    pub origin: Origin,
}

/// Problems that differ in nothing but M, N and their layouts, and so fit on one map.
pub struct Group {
    /// Their positions among all that were given.
    pub members: Vec<usize>,
    /// One of them, packed and with an M and N of 0.
    common: Query,
    ticks: [BTreeSet<u64>; 2],
}

impl Map {
    /// Of packed problems like `query`, at the powers of two and at `ticks` of M and of N.
    pub(super) fn draw(
        selector: &Selector,
        device: &Device<'_>,
        query: &Query,
        ticks: [BTreeSet<u64>; 2],
    ) -> Result<Self, Error> {
        let [ms, ns] = ticks.map(|mut ticks| {
            ticks.extend((0..=LARGEST_POWER).map(|power| 1 << power));
            Vec::from_iter(ticks)
        });
        let line = |&n: &u64| {
            let cell = |&m: &u64| {
                let query = Query {
                    m,
                    n,
                    ..query.clone()
                };
                Cell::of(selector, device, &query)
            };
            ms.iter().map(cell).collect()
        };
        Ok(Self {
            k: query.k,
            batch: query.batch,
            cells: ns.iter().map(line).collect::<Result<_, _>>()?,
            ms,
            ns,
        })
    }

    /// The column and the line of a size.
    pub fn place(&self, query: &Query) -> Option<[usize; 2]> {
        let column = self.ms.binary_search(&query.m).ok()?;
        Some([column, self.ns.binary_search(&query.n).ok()?])
    }

    /// Keeps only the powers of two.
    pub fn thin(&mut self) {
        fn keep<T>(items: &mut Vec<T>, sizes: &[u64]) {
            let mut sizes = sizes.iter();
            items.retain(|_| sizes.next().is_some_and(|size| size.is_power_of_two()));
        }
        keep(&mut self.cells, &self.ns);
        self.cells.iter_mut().for_each(|line| keep(line, &self.ms));
        self.ms.retain(|m| m.is_power_of_two());
        self.ns.retain(|n| n.is_power_of_two());
    }

    /// Calls each solution by its position in the logic.
    pub fn number_as_logic(&mut self) {
        for cell in self.cells.iter_mut().flatten().flatten() {
            cell.index = cell.logic_index.unwrap_or(cell.index);
        }
    }
}

impl Cell {
    /// What `query` gets, if anything.
    pub fn of(
        selector: &Selector,
        device: &Device<'_>,
        query: &Query,
    ) -> Result<Option<Self>, Error> {
        let answer = selector.heuristic(device, query, 1)?;
        let first = answer.solutions.first().zip(answer.origin);
        Ok(first.map(|(solution, origin)| Self {
            index: solution.index,
            logic_index: solution.library_logic_index,
            tile: query.fit(solution, device).tile,
            origin,
        }))
    }
}

impl Group {
    /// Deals `queries` out to at most `limit` groups. Those that come first get a place first.
    pub fn all(queries: &[&Query], limit: usize) -> Vec<Self> {
        let mut groups: Vec<Self> = Vec::new();
        for (position, &query) in queries.iter().enumerate() {
            let common = Query {
                m: 0,
                n: 0,
                leading_dimensions: [None; 4],
                batch_strides: [None; 4],
                ..query.clone()
            };
            let takes = |group: &Self| group.common == common && group.has_room_for(query);
            let number = groups.iter().position(takes).unwrap_or(groups.len());
            if number == groups.len() && number < limit {
                groups.push(Self {
                    members: Vec::new(),
                    common,
                    ticks: Default::default(),
                });
            }
            if let Some(group) = groups.get_mut(number) {
                group.members.push(position);
                for (ticks, size) in group.ticks.iter_mut().zip([query.m, query.n]) {
                    ticks.extend(Some(size).filter(|&size| !is_always_a_tick(size)));
                }
            }
        }
        groups
    }

    fn has_room_for(&self, query: &Query) -> bool {
        let mut sides = self.ticks.iter().zip([query.m, query.n]);
        sides.all(|(ticks, size)| {
            ticks.len() < MAX_OTHER_TICKS || is_always_a_tick(size) || ticks.contains(&size)
        })
    }

    /// Its map. A member's cell is the answer for that very problem; of several, for the first.
    pub fn map(
        &self,
        selector: &Selector,
        device: &Device<'_>,
        queries: &[&Query],
    ) -> Result<Map, Error> {
        let mut map = Map::draw(selector, device, &self.common, self.ticks.clone())?;
        let members = self.members.iter().rev().map(|&member| queries[member]);
        let firsts = BTreeMap::from_iter(members.filter_map(|each| Some((map.place(each)?, each))));
        for ([column, line], query) in firsts {
            map.cells[line][column] = Cell::of(selector, device, query)?;
        }
        Ok(map)
    }
}

pub(super) fn is_always_a_tick(size: u64) -> bool {
    size.is_power_of_two() && size <= 1 << LARGEST_POWER
}
