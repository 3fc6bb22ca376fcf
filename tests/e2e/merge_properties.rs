//! Three-way merges of random changes, held to a model that knows each solution by a number.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use gemmsmith_library::edit::{self, LogicLayout, OnConflict};
use gemmsmith_schema::yaml::{Document, Node};

/// A solution's number, and the two parameters of which each side may edit one.
type Solution = (u64, [u64; 2]);
const EDITED: [&str; 2] = ["StaggerU", "WorkGroupMapping"];

#[derive(Clone)]
struct Model {
    solutions: Vec<Solution>,
    /// The number of the winner of each M.
    rows: BTreeMap<u64, u64>,
}

struct Dice(u64);

impl Dice {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self
            .0
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        (self.0 >> 33) as usize % limit
    }
}

impl Model {
    fn ancestor(dice: &mut Dice) -> Self {
        let count = 1 + dice.below(5);
        Self {
            solutions: (0..count as u64).map(|number| (number, [1, 1])).collect(),
            rows: (0..dice.below(9) as u64)
                .map(|m| (m, dice.below(count) as u64))
                .collect(),
        }
    }

    fn changed(&self, side: usize, dice: &mut Dice) -> Self {
        let mut model = self.clone();
        for _ in 0..dice.below(6) {
            let m = dice.below(14) as u64;
            let known = model.solutions[dice.below(model.solutions.len())].0;
            // Both sides may find the same new solution.
            let new = 10 + dice.below(6) as u64;
            let winner = [None, Some(known), Some(new)][dice.below(3)];
            if winner == Some(new) && model.position(new).is_none() {
                model.solutions.push((new, [1, 1]));
            }
            model.rows.remove(&m);
            model.rows.extend(winner.map(|winner| (m, winner)));
        }
        if dice.below(2) == 0 && !model.rows.is_empty() {
            model
                .solutions
                .retain(|each| model.rows.values().any(|&winner| winner == each.0));
        }
        let reorders = dice.below(2) == 0;
        for position in 0..model.solutions.len() {
            let number = model.solutions[position].0;
            let holds = |(m, &winner)| winner == number && model.rows.get(m) == Some(&number);
            if reorders {
                model.solutions.swap(position, dice.below(position + 1));
            } else if dice.below(3) == 0 && self.rows.iter().any(holds) {
                model.solutions[position].1[side] = 2;
            }
        }
        model
    }

    fn position(&self, number: u64) -> Option<usize> {
        self.solutions.iter().position(|each| each.0 == number)
    }

    /// In the list layout, with blocks or with brackets.
    fn text(&self, is_flow: bool) -> String {
        let solutions = self.solutions.iter().enumerate().map(|(index, (number, [a, b]))| {
            let keys = format!("DepthU: {number}|SolutionIndex: {index}|SolutionNameMin: s{number}|StaggerU: {a}|WorkGroupMapping: {b}");
            if is_flow { format!("{{{}}}", keys.replace('|', ", ")) } else { keys.replace('|', "\n    ") }
        });
        let rows = self.rows.iter().map(|(m, &winner)| {
            let [size, winner] = [
                format!("[{m}, 1, 1, 1]"),
                format!("[{}, 1.5]", self.position(winner).unwrap()),
            ];
            if is_flow {
                format!("[{size}, {winner}]")
            } else {
                format!("- {size}\n    - {winner}")
            }
        });
        let list = |items: Vec<String>| match is_flow || items.is_empty() {
            true => format!("[{}]", items.join(",\n  ")),
            false => format!("- {}", items.join("\n  - ")),
        };
        format!(
            "- {{MinimumRequiredVersion: 4.33.0}}\n- aquavanjaram\n- gfx942\n- [Device 74a1]\n\
             - {{OperationType: GEMM, DataType: 0}}\n- {}\n- [2, 3, 0, 1]\n- {}\n- null\n- null\n\
             - DeviceEfficiency\n- Equality\n",
            list(solutions.collect()),
            list(rows.collect())
        )
    }
}

fn in_layout(text: &str, layout: LogicLayout) -> String {
    let converted = edit::convert(Path::new("a.yaml"), text.as_bytes(), layout, None);
    String::from_utf8(converted.unwrap().unwrap()).unwrap()
}

/// The winner of each M, after checking that the indices are positions and no solution is there twice.
fn winners(text: &str) -> BTreeMap<u64, Solution> {
    let list = in_layout(text, LogicLayout::List);
    let document = Document::parse(&list).unwrap();
    fn item(list: Node<'_>, position: usize) -> Node<'_> {
        list.items().unwrap().nth(position).unwrap()
    }
    let number = |node: Node<'_>| node.text().unwrap().parse::<u64>().unwrap();
    let root = document.root().unwrap();
    let solutions = Vec::from_iter(
        item(root, 5)
            .items()
            .unwrap()
            .zip(0..)
            .map(|(each, index)| {
                let value = |key| number(each.get(key).unwrap());
                assert_eq!(value("SolutionIndex"), index);
                (value("DepthU"), EDITED.map(value))
            }),
    );
    assert_eq!(
        BTreeSet::from_iter(solutions.iter().map(|each| each.0)).len(),
        solutions.len()
    );
    let rows = item(root, 7).items().unwrap();
    let winner = |row| {
        (
            number(item(item(row, 0), 0)),
            solutions[number(item(item(row, 1), 0)) as usize],
        )
    };
    let winners = BTreeMap::from_iter(rows.clone().map(winner));
    assert_eq!(winners.len(), rows.count());
    winners
}

/// `text` with each conflict settled for one side.
pub fn settled(text: &str, side: usize) -> String {
    let mut inside = None;
    let is_kept = |line: &&str| {
        inside = match line.get(..7) {
            Some("<<<<<<<") => Some(0),
            Some("=======") => Some(1),
            Some(">>>>>>>") => None,
            _ => return inside.is_none_or(|inside| inside == side),
        };
        false
    };
    text.split_inclusive('\n').filter(is_kept).collect()
}

#[test]
fn each_size_gets_the_winner_that_a_side_gave_it_and_only_two_are_a_conflict() {
    let (mut conflicts, mut deletions) = (0, 0);
    for seed in 0..600 {
        let mut dice = Dice(seed);
        let ancestor = Model::ancestor(&mut dice);
        let sides = [0, 1].map(|side| ancestor.changed(side, &mut dice));
        let (is_flow, dicts) = (dice.below(4) == 0, [0, 0, 0, 7, 7, 2, 4][dice.below(7)]);
        let line_end = ["\n", "\r\n"][dice.below(2)];
        let texts = [(&ancestor, 1), (&sides[0], 2), (&sides[1], 4)].map(|(model, bit)| {
            let layout = if dicts & bit == 0 {
                LogicLayout::List
            } else {
                LogicLayout::Dict
            };
            in_layout(&model.text(is_flow), layout).replace('\n', line_end)
        });
        let versions = texts.each_ref().map(|text| text.as_bytes());
        let merged = edit::merge_three(Path::new("a.yaml"), versions, OnConflict::Mark(7));
        let merged =
            merged.unwrap_or_else(|fault| panic!("seed {seed}: {fault}\n{}", texts.join("---\n")));
        let text = String::from_utf8(merged.bytes).unwrap();

        let solution = |number| {
            let edit = |side: usize| {
                sides[side]
                    .position(number)
                    .map_or(1, |at| sides[side].solutions[at].1[side])
            };
            (number, [edit(0), edit(1)])
        };
        let (mut expected, mut contested) = ([BTreeMap::new(), BTreeMap::new()], Vec::new());
        for m in 0..14 {
            let [old, ours, theirs] =
                [&ancestor, &sides[0], &sides[1]].map(|model| model.rows.get(&m).copied());
            let winners = match (ours, theirs) {
                _ if theirs == old || theirs == ours => [ours; 2],
                _ if ours == old => [theirs; 2],
                (None, only) | (only, None) => [only; 2],
                _ => [ours, theirs],
            };
            contested.extend(
                (winners[0] != winners[1]).then(|| format!("size [{m}, 1, 1, 1] has two winners")),
            );
            deletions += usize::from(old.is_some() && winners[0].is_none());
            for (expected, winner) in expected.iter_mut().zip(winners) {
                expected.extend(winner.map(|number| (m, solution(number))));
            }
        }
        let context = format!("seed {seed}\n{}---\n{text}", texts.join("---\n"));
        let reported = merged
            .conflicts
            .iter()
            .map(|each| each.lines().next().unwrap().to_owned());
        assert_eq!(Vec::from_iter(reported), contested, "{context}");
        assert_eq!(text.contains("<<<<<<<"), !contested.is_empty(), "{context}");
        for (side, expected) in expected.iter().enumerate() {
            assert_eq!(&winners(&settled(&text, side)), expected, "{context}");
        }
        assert_eq!(
            text.matches('\n').count(),
            text.matches(line_end).count(),
            "{context}"
        );
        conflicts += contested.len();
    }
    assert!(
        conflicts > 30 && deletions > 100,
        "{conflicts} and {deletions}"
    );
}
