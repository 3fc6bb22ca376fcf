//! The rows of a size table, and which of them a merge keeps.

use std::collections::HashMap;
use std::collections::hash_map::Entry as Slot;
use std::fmt;
use std::hash::{Hash, Hasher};

use gemmsmith_schema::keys::TensileSolution;
use gemmsmith_schema::yaml::{Error, Node, Scalar};
use gemmsmith_schema::{Record, TableRow};

use super::merge::{MergeReport, Preference};
use super::piece::Piece;
use super::source::Source;

#[derive(Clone, Copy)]
pub(super) struct Row<'d> {
    pub node: Node<'d>,
    /// The winner's position.
    pub solution: usize,
    /// Rows only compete for a size if this is the same.
    class: u32,
}

/// What a row is found by.
#[derive(Clone, Copy)]
pub(super) struct Size<'d> {
    row: Node<'d>,
    numbers: usize,
    class: u32,
}

impl<'d> Row<'d> {
    pub fn read(node: Node<'d>, source: &Source<'_>) -> Result<Self, Error> {
        let row = TableRow::read(node)?;
        row.numbers()?;
        let solution = row.position(source.solutions.len())?;
        Ok(Self {
            node,
            solution,
            class: source.classes.get(solution).copied().unwrap_or(0),
        })
    }

    /// The row's items but the second, and the items of that one: the winner, its speed and any more.
    pub fn parts(&self) -> (Vec<Node<'d>>, Vec<Node<'d>>) {
        let mut parts: Vec<_> = self.node.items().into_iter().flatten().collect();
        let winner = parts.remove(1).items().into_iter().flatten().collect();
        (parts, winner)
    }

    /// The row's items, naming the solution that it has now.
    pub fn pieces(&self) -> Vec<Piece<'d>> {
        let (parts, winner) = self.parts();
        let mut winner: Vec<_> = winner.into_iter().map(Piece::Read).collect();
        let position = self.solution.to_string();
        if !winner[0].is_written_as(&position) {
            winner[0] = Piece::Text(position);
        }
        let mut parts: Vec<_> = parts.into_iter().map(Piece::Read).collect();
        parts.insert(1, Piece::List(winner));
        parts
    }

    pub fn size(&self, source: &Source<'_>) -> Size<'d> {
        Size {
            row: self.node,
            numbers: source.table.key_length(),
            class: self.class,
        }
    }

    /// Zero where none was recorded.
    pub fn speed(&self) -> f64 {
        let speed = TableRow::read(self.node).ok().and_then(|row| row.speed);
        let speed = speed.and_then(Node::scalar).and_then(Scalar::to_float);
        speed.unwrap_or(0.0)
    }
}

impl Size<'_> {
    pub fn numbers(&self) -> impl Iterator<Item = i64> {
        let list = self.row.items().and_then(|mut parts| parts.next()?.items());
        let numbers = list.into_iter().flatten().take(self.numbers);
        numbers.filter_map(|number| number.scalar()?.to_int())
    }
}

impl fmt::Display for Size<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", Vec::from_iter(self.numbers()))
    }
}

impl PartialEq for Size<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.class == other.class && self.numbers().eq(other.numbers())
    }
}

impl Eq for Size<'_> {}

impl Hash for Size<'_> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.numbers().for_each(|number| number.hash(hasher));
    }
}

/// What a classic solution asks of a call, beyond its size. A table keeps a row for each such class,
/// so that a caller whom the fastest refuses still gets a tuned kernel.
pub(super) fn class(solution: Node<'_>) -> u32 {
    let Ok(own) = Record::<TensileSolution>::read(solution) else {
        return 0;
    };
    let is_set = |value: Option<Node<'_>>| u32::from(value.is_some_and(Node::is_truthy));
    let scalar = |key| match own.get::<i64>(key) {
        Ok(Some(..0)) => 2,
        _ => is_set(own.node(key)),
    };
    let digits = [
        is_set(own.node(TensileSolution::MatrixInstruction)),
        scalar(TensileSolution::AssertAlphaValue),
        scalar(TensileSolution::AssertBetaValue),
        is_set(own.node(TensileSolution::AssertCEqualsD)),
    ];
    digits.into_iter().fold(0, |class, digit| class * 3 + digit)
}

/// The rows of a merge: existing sizes in their order, then new ones. `identities` are those of
/// the existing solutions and then of the new ones, and the rows count solutions in the same way.
pub(super) fn choose<'d>(
    base: &Source<'d>,
    new: &Source<'d>,
    identities: &[u64],
    preference: Preference,
    report: &mut MergeReport,
) -> Result<Vec<Row<'d>>, Error> {
    let rows: Vec<_> = base.rows().collect::<Result<_, _>>()?;
    let mut offers: Vec<_> = new.rows().collect::<Result<_, _>>()?;
    for offer in &mut offers {
        offer.solution += base.solutions.len();
    }
    let (holders, best_offers) = (fastest_by_size(&rows, base), fastest_by_size(&offers, new));
    report.repeated_rows = offers.len() - best_offers.len();

    let (mut winners, mut added) = (HashMap::new(), Vec::new());
    for (position, offer) in offers.iter().enumerate() {
        let size = offer.size(new);
        if best_offers[&size] != position {
            continue;
        }
        let Some(&holder) = holders.get(&size) else {
            added.push(*offer);
            continue;
        };
        let holder = &rows[holder];
        let is_same = identities[offer.solution] == identities[holder.solution];
        if is_better(offer, holder, is_same, preference, report) {
            winners.insert(size, Some(*offer));
        }
    }
    report.sizes_added = added.len();
    // A winner takes the place of its size's first row, and the size's other rows go.
    let kept = rows.iter().filter_map(|row| {
        let winner = winners.get_mut(&row.size(base));
        winner.map_or(Some(*row), Option::take)
    });
    Ok(kept.chain(added).collect())
}

/// The position of each size's fastest row; the first if they are level.
fn fastest_by_size<'d>(rows: &[Row<'d>], source: &Source<'_>) -> HashMap<Size<'d>, usize> {
    let mut fastest = HashMap::with_capacity(rows.len());
    for (position, row) in rows.iter().enumerate() {
        match fastest.entry(row.size(source)) {
            Slot::Vacant(slot) => drop(slot.insert(position)),
            Slot::Occupied(mut slot) if row.speed() > rows[*slot.get()].speed() => {
                slot.insert(position);
            }
            Slot::Occupied(_) => {}
        }
    }
    fastest
}

fn is_better(
    offer: &Row<'_>,
    holder: &Row<'_>,
    is_same_solution: bool,
    preference: Preference,
    report: &mut MergeReport,
) -> bool {
    let (new_speed, old_speed) = (offer.speed(), holder.speed());
    let wins = match preference {
        Preference::Faster => new_speed > old_speed,
        Preference::New => new_speed != old_speed || !is_same_solution,
    };
    let count = match (is_same_solution, wins) {
        (true, true) => &mut report.speeds_updated,
        (true, false) => &mut report.sizes_unchanged,
        (false, true) => &mut report.sizes_replaced,
        (false, false) if new_speed <= 0.0 => &mut report.sizes_without_speed,
        (false, false) => &mut report.sizes_kept,
    };
    *count += 1;
    wins
}
