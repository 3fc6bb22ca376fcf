//! `--compare`: which benchmarks got slower than in an earlier run.

use std::collections::{HashMap, VecDeque};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use gemmsmith_schema::yaml::unmarked;
use serde::Deserialize;

use super::json::{FORMAT_VERSION, NAME_SUFFIX};
use super::report::{Report, duration};
use super::timing::average_name;

/// Two runs differ by this much even where each one's samples agree.
const LEAST_NOISE: f64 = 0.05;
const LARGEST_FILE: u64 = 256 << 20;

#[derive(Deserialize)]
struct Document {
    #[serde(default)]
    context: RunContext,
    benchmarks: Vec<Entry>,
}

#[derive(Default, Deserialize)]
struct RunContext {
    gemmsmith_format_version: Option<u64>,
    average: Option<String>,
}

#[derive(Deserialize)]
struct Entry {
    name: String,
    /// Absent from the files of other programs.
    backend: Option<String>,
    #[serde(default)]
    real_time: f64,
    time_unit: Option<String>,
    #[serde(default)]
    spread: f64,
}

struct Time {
    seconds: f64,
    spread: f64,
}

/// By name and back end. Problems that differ only in a scalar share a name.
type Times = HashMap<(String, Option<String>), VecDeque<Time>>;

pub struct Baseline {
    path: PathBuf,
    average: Option<String>,
    times: Times,
}

impl Baseline {
    pub fn read(path: &Path) -> anyhow::Result<Self> {
        read_text(path)
            .and_then(|text| Self::parse(path, &text))
            .with_context(|| format!("cannot read benchmark results from {}", path.display()))
    }

    fn parse(path: &Path, text: &str) -> anyhow::Result<Self> {
        let Document {
            context,
            benchmarks,
        } = serde_json::from_str(unmarked(text))?;
        ensure!(
            context.gemmsmith_format_version <= Some(FORMAT_VERSION),
            "a later release of gemmsmith wrote it"
        );
        let mut times = Times::new();
        for entry in benchmarks.into_iter().filter(|entry| entry.real_time > 0.0) {
            let unit = match entry.time_unit.as_deref().unwrap_or("ns") {
                "ns" => 1e-9,
                "us" => 1e-6,
                "ms" => 1e-3,
                "s" => 1.0,
                other => bail!("{} has the unknown time unit `{other}`", entry.name),
            };
            let name = entry.name.trim_end_matches(NAME_SUFFIX).to_owned();
            times
                .entry((name, entry.backend))
                .or_default()
                .push_back(Time {
                    seconds: entry.real_time * unit,
                    spread: entry.spread,
                });
        }
        Ok(Self {
            path: path.to_owned(),
            average: context.average,
            times,
        })
    }

    /// Prints each change beyond the noise, which is the two spreads together and at least 5%.
    pub fn count_regressions(mut self, report: &Report) -> anyhow::Result<usize> {
        let path = self.path.display();
        if let Some(old) = self
            .average
            .filter(|old| old != average_name(report.average))
        {
            eprintln!("warning: {path} was made with --average {old}");
        }
        let mut compared = 0;
        let mut unmatched = 0;
        let mut regressions = 0;
        for (row, column, figures) in report.timed() {
            let mut take = |backend| {
                self.times
                    .get_mut(&(row.name.clone(), backend))?
                    .pop_front()
            };
            let Some(old) = take(Some(column.name.clone())).or_else(|| take(None)) else {
                unmatched += 1;
                continue;
            };
            compared += 1;
            let noise = (old.spread + figures.samples.spread()).max(LEAST_NOISE);
            let change = figures.seconds / old.seconds - 1.0;
            if change.abs() > noise {
                regressions += usize::from(change > 0.0);
                eprintln!(
                    "{}: {} on {}: {} -> {} ({:+.1}%, noise {:.1}%)",
                    if change > 0.0 {
                        "regression"
                    } else {
                        "improvement"
                    },
                    row.name,
                    column.name,
                    duration(old.seconds),
                    duration(figures.seconds),
                    change * 100.0,
                    noise * 100.0,
                );
            }
        }
        ensure!(
            compared > 0 || unmatched == 0,
            "{path} holds none of this run's benchmarks"
        );
        eprintln!(
            "against {path}: {compared} compared, {regressions} slower, {unmatched} not in it"
        );
        Ok(regressions)
    }
}

fn read_text(path: &Path) -> anyhow::Result<String> {
    let mut text = String::new();
    File::open(path)?
        .take(LARGEST_FILE)
        .read_to_string(&mut text)?;
    ensure!(
        (text.len() as u64) < LARGEST_FILE,
        "it is larger than 256 MiB"
    );
    Ok(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn regressions(old: &str, new: [f64; 2]) -> anyhow::Result<usize> {
        Baseline::parse(Path::new("old.json"), old)?
            .count_regressions(&Report::example(&[("a", new)]))
    }

    #[test]
    fn only_a_slowdown_beyond_the_noise_counts() {
        let old = super::super::json::render(&Report::example(&[("a", [1.0, 2.0])]));
        assert_eq!(regressions(&old, [1.04, 1.0]).unwrap(), 0);
        assert_eq!(regressions(&old, [1.2, 2.0]).unwrap(), 1);
        let noisy =
            r#"{"benchmarks": [{"name": "a", "real_time": 1, "time_unit": "ms", "spread": 0.3}]}"#;
        assert_eq!(regressions(noisy, [1.2, 2.0]).unwrap(), 0);
        assert_eq!(regressions(noisy, [1.4, 2.0]).unwrap(), 1);
    }

    #[test]
    fn a_baseline_of_other_benchmarks_is_no_pass() {
        assert!(
            regressions(
                r#"{"benchmarks": [{"name": "b", "real_time": 1}]}"#,
                [1.0, 1.0]
            )
            .is_err()
        );
    }
}
