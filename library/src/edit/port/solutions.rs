//! What solutions say of their chip: the ISA, the units, the XCC mapping, and those in their names.

use gemmsmith_schema::keys::Solution;
use gemmsmith_schema::yaml::{Error, Node};
use gemmsmith_schema::{Key, Readable, Record};
use gemmsmith_target::Target;
use gemmsmith_target::name::in_kernel_names;

use super::Port;
use crate::edit::patch::Patch;
use crate::edit::piece::{Entry, Piece, spell};
use crate::edit::source::Source;

/// `WorkGroupMappingXCC` and `WorkGroupMappingXCCGroup`.
type Mapping = [i64; 2];

const MAPPING: [Key<Solution, i64>; 2] = [
    Solution::WorkGroupMappingXCC,
    Solution::WorkGroupMappingXCCGroup,
];

struct Units {
    old: Option<i64>,
    new: i64,
    /// The dies that the new units are spread over, where that is known.
    dies: Option<i64>,
}

impl Units {
    fn of(port: &Port, old: Option<i64>) -> Option<Self> {
        let new = port
            .compute_units
            .map(i64::from)
            .or(port.target.compute_units)?;
        let per_die = port
            .target
            .kernels
            .map(|chip| i64::from(chip.compute_units / chip.chiplets));
        let dies = per_die
            .filter(|per_die| new % per_die == 0)
            .map(|per_die| new / per_die);
        (old != Some(new)).then_some(Self { old, new, dies })
    }

    /// A group that was the whole chip stays so. The count of dies is halved until it divides all.
    fn fit(&self, [mut chiplets, mut group]: Mapping) -> Mapping {
        if Some(group) == self.old || group > self.new {
            group = self.new;
        }
        let counts = [
            Some(self.new),
            self.dies,
            Some(group).filter(|&group| group > 0),
        ];
        while chiplets > 1 && counts.iter().flatten().any(|count| count % chiplets != 0) {
            chiplets /= 2;
        }
        [chiplets, group]
    }
}

/// Gives the number of solutions whose mapping changes.
pub(super) fn retarget<'d>(
    port: &Port,
    patch: &mut Patch<'d>,
    source: &Source<'d>,
    from: &Target,
) -> Result<usize, Error> {
    let (root, header) = (source.root(), &source.view.header);
    let units = Units::of(
        port,
        header
            .cu_count
            .map(|(count, _)| count)
            .or(from.compute_units),
    );
    let units = units.filter(|_| !source.is_tensile());
    let fit = |mapping| units.as_ref().map_or(mapping, |units| units.fit(mapping));
    let mapping_of = |own: &Record<'d, Solution>| {
        let layers = source.view.layers(own, header.format);
        MAPPING.map(|key| layers.get(key).ok().flatten().unwrap_or(-1))
    };
    let mut inherited = MAPPING.map(|key| {
        let built_in = key.field().defaults.latest(header.format).copied();
        built_in.and_then(i64::from_literal).unwrap_or(-1)
    });
    if let Some(defaults) = &source.view.defaults {
        inherited = mapping_of(defaults);
        let patch = patch.of(root, defaults.map());
        state(patch, defaults, inherited, fit(inherited));
        restate_chip(port, patch, defaults);
        inherited = fit(inherited);
    }
    let (solutions, mut remapped) = (patch.of(root, source.solution_list()?), 0);
    for (position, &node) in source.solutions.iter().enumerate() {
        let (own, patch) = (Record::<Solution>::read(node)?, solutions.within(position));
        let (old, new) = (mapping_of(&own), fit(mapping_of(&own)));
        let unchanged = [0, 1].map(|at| {
            if own.node(MAPPING[at]).is_some() {
                old[at]
            } else {
                inherited[at]
            }
        });
        state(patch, &own, unchanged, new);
        restate_chip(port, patch, &own);
        remapped += usize::from(old != new);
        let isa = [from, port.target].map(|chip| format!("ISA{}", in_kernel_names(chip.name)));
        let words = [
            isa,
            [old, new].map(|[chiplets, _]| format!("WGMXCC{chiplets}")),
            [old, new].map(|[_, group]| format!("WGMXCCG{group}")),
        ];
        rename(patch, node, &words);
    }
    Ok(remapped)
}

fn number<'d>(value: i64) -> Piece<'d> {
    Piece::Text(value.to_string())
}

fn state(patch: &mut Patch<'_>, own: &Record<'_, Solution>, old: Mapping, new: Mapping) {
    for at in (0..MAPPING.len()).filter(|&at| old[at] != new[at]) {
        patch.set(
            own.map(),
            Entry::new(MAPPING[at].field().name, number(new[at])),
        );
    }
}

fn restate_chip(port: &Port, patch: &mut Patch<'_>, own: &Record<'_, Solution>) {
    // Source kernels have no ISA.
    let isa = own
        .node(Solution::ISA)
        .and_then(|isa| Vec::<i64>::read(isa).ok());
    if let Some(new) = port
        .target
        .isa()
        .filter(|_| isa.is_some_and(|isa| isa != [0; 3]))
    {
        patch.set(
            own.map(),
            Entry::new(
                Solution::ISA.field().name,
                Piece::List(new.map(number).into()),
            ),
        );
    }
    if own.node(Solution::CUCount).is_some_and(Node::is_truthy) {
        let count = port
            .compute_units
            .map_or_else(Piece::null, |count| number(count.into()));
        patch.set(own.map(), Entry::new(Solution::CUCount.field().name, count));
    }
}

/// Replaces words in a solution's names. A kernel's name has no mapping of its own, as the runtime
/// passes that.
fn rename(patch: &mut Patch<'_>, solution: Node<'_>, words: &[[String; 2]]) {
    let names = [
        (Solution::SolutionNameMin.field().name, words),
        (Solution::KernelNameMin.field().name, &words[..1]),
        (Solution::BaseName.field().name, &words[..1]),
    ];
    for (key, words) in names {
        let Some(old) = solution.get(key).and_then(Node::text) else {
            continue;
        };
        let replace = |word| {
            words
                .iter()
                .find(|[old, _]| old == word)
                .map_or(word, |[_, new]| new.as_str())
        };
        let new = Vec::from_iter(old.split('_').map(replace)).join("_");
        if new != old {
            patch.set(solution, Entry::new(key, Piece::Text(spell(&new))));
        }
    }
}
