//! What a baseline accepts in one file.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::{HashMap, HashMapExt};
use gemmsmith_lint::{Finding, Rule};

use super::likeness::Sketch;
use super::naming::{AS_WARNING, Naming, rule_name, rule_of};

/// How often each fault is accepted.
pub type Faults = BTreeMap<String, usize>;
/// The faults of each solution.
pub type Accepted = BTreeMap<String, Faults>;

/// The faults that a group accepts in one solution, and how many of each were found.
type Allowance<'e> = (&'e Faults, HashMap<&'e str, usize>);

#[derive(Clone, Default)]
pub struct Entry {
    pub sketch: Option<Sketch>,
    pub groups: Vec<Group>,
}

/// Solutions that have the same faults of one rule, as thousands do.
#[derive(Clone)]
pub struct Group {
    pub rule: Option<Rule>,
    pub faults: Arc<Faults>,
    pub solutions: Vec<String>,
}

impl Group {
    pub fn new(faults: Arc<Faults>, solutions: Vec<String>) -> Self {
        Self {
            rule: faults.keys().next().and_then(|fault| rule_of(fault)),
            faults,
            solutions,
        }
    }
}

/// Counts come from a file, and may be anything.
pub fn sum(counts: impl IntoIterator<Item = usize>) -> usize {
    counts.into_iter().fold(0, usize::saturating_add)
}

pub fn add(faults: &mut Faults, fault: &str, times: usize) {
    match faults.get_mut(fault) {
        Some(count) => *count = count.saturating_add(times),
        None => drop(faults.insert(fault.to_owned(), times)),
    }
}

/// Calls `each` with the names of every finding's solution and fault, which are made once for repeats.
pub fn name_all<'f>(
    findings: impl Iterator<Item = &'f Finding>,
    naming: Naming,
    mut each: impl FnMut(&str, &str),
) {
    let mut faults = HashMap::new();
    let mut solution = ("", naming.solution(""));
    for finding in findings {
        let name = finding.subject.as_ref().map_or("", |subject| &subject.name);
        if name != solution.0 {
            solution = (name, naming.solution(name));
        }
        let fault = faults
            .entry(Arc::as_ptr(&finding.diagnosis))
            .or_insert_with(|| naming.fault(&finding.diagnosis));
        each(&solution.1, fault);
    }
}

impl Entry {
    pub fn of(accepted: Accepted) -> Self {
        let mut groups: BTreeMap<Vec<(String, usize)>, Vec<String>> = BTreeMap::new();
        for (solution, faults) in accepted {
            let faults = Vec::from_iter(faults);
            for of_rule in faults.chunk_by(|a, b| rule_name(&a.0) == rule_name(&b.0)) {
                match groups.get_mut(of_rule) {
                    Some(solutions) => solutions.push(solution.clone()),
                    None => drop(groups.insert(of_rule.to_vec(), vec![solution.clone()])),
                }
            }
        }
        let group =
            |(faults, solutions)| Group::new(Arc::new(Faults::from_iter(faults)), solutions);
        Self {
            sketch: None,
            groups: groups.into_iter().map(group).collect(),
        }
    }

    /// The inverse of [`Self::of`], with every name passed through a function.
    pub fn spread(
        &self,
        solution: impl Fn(&str) -> String,
        fault: impl Fn(&str) -> String,
    ) -> Accepted {
        let mut accepted = Accepted::new();
        for group in &self.groups {
            let faults: Vec<_> = (group.faults.iter())
                .map(|(name, &times)| (fault(name), times))
                .collect();
            for name in &group.solutions {
                let own = accepted.entry(solution(name)).or_default();
                faults
                    .iter()
                    .for_each(|(fault, times)| add(own, fault, *times));
            }
        }
        accepted
    }

    pub fn faults(&self) -> impl Iterator<Item = &str> {
        (self.groups.iter()).flat_map(|group| group.faults.keys().map(String::as_str))
    }

    /// How many findings it accepts of the rules that `count`.
    pub fn total(&self, counts: impl Fn(Option<Rule>) -> bool) -> usize {
        let groups = self.groups.iter().filter(|group| counts(group.rule));
        sum(groups
            .map(|group| sum(group.faults.values().copied()).saturating_mul(group.solutions.len())))
    }

    /// Whether it accepts each finding. Of more than it counts, it accepts the first.
    pub fn accepts<'f>(
        &self,
        findings: impl Iterator<Item = &'f Finding>,
        naming: Naming,
    ) -> Vec<bool> {
        let mut by_solution: HashMap<&str, Vec<Allowance<'_>>> = HashMap::new();
        for group in &self.groups {
            for solution in &group.solutions {
                let groups = by_solution.entry(solution).or_default();
                groups.push((&group.faults, HashMap::new()));
            }
        }
        let mut verdicts = Vec::new();
        name_all(findings, naming, |solution, fault| {
            let groups = by_solution
                .get_mut(solution)
                .map_or(&mut [][..], |groups| groups);
            let mut take = |fault: &str| {
                groups.iter_mut().any(|(faults, used)| {
                    faults.get_key_value(fault).is_some_and(|(fault, allowed)| {
                        let used = used.entry(fault).or_default();
                        *used += 1;
                        *used <= *allowed
                    })
                })
            };
            let mut take_either =
                |fault: &str| take(fault) || fault.strip_suffix(AS_WARNING).is_some_and(&mut take);
            verdicts.push(
                take_either(fault)
                    || naming
                        .with_worse_value(fault)
                        .is_some_and(|it| take_either(&it)),
            );
        });
        verdicts
    }
}
