//! The hipblaslt-bench command lines that hipBLASLt logs under `HIPBLASLT_LOG_MASK=32`.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyhow::{anyhow, ensure};
use clap::{Args, FromArgMatches};

use super::flags::ProblemFlags;

const PROGRAM: &str = "hipblaslt-bench";

/// Flags that say how hipblaslt-bench runs a problem, and so do not change it.
const RUN_FLAGS: &str = "-i --iters -j --cold_iters -v --verify -f --function --api_method --algo_method \
    --solution_index --requested_solution --initialization --rotating --flush --use_gpu_timer --device \
    --print_kernel_info --splitk --wgm --workspace --scale_type --lde --stride_e --c_equal_d \
    --activation_arg1 --activation_arg2 --use_user_args --log_function_name --HMM";

/// Logs repeat a few lines endlessly; this many are remembered instead of parsed again.
const REMEMBERED_LINES: usize = 1 << 14;

/// One command line of a log.
pub struct Logged<'a> {
    /// The line on which it ends, from 1.
    pub line: usize,
    /// Its flags, as written.
    pub text: &'a str,
    pub flags: &'a ProblemFlags,
}

/// Calls `visit` with each command line in order, repeats included; `-` is standard input.
///
/// A command line is whatever follows the program's name, or a line that starts with a flag.
pub fn read(
    path: &Path,
    mut visit: impl FnMut(Logged) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let mut parser = Parser::new();
    let mut remembered = HashMap::<String, ProblemFlags>::new();
    let mut pending = String::new();
    let mut found = false;
    super::for_each_line(path, |line, text| {
        if let Some(start) = text
            .strip_suffix('\\')
            .filter(|_| (pending.len() as u64) < super::LONGEST_LINE)
        {
            pending.extend([start, " "]);
            return Ok(());
        }
        let whole = std::mem::take(&mut pending) + text;
        let Some(text) = parser.arguments(&whole) else {
            return Ok(());
        };
        if !remembered.contains_key(text) {
            if remembered.len() == REMEMBERED_LINES {
                remembered.clear();
            }
            let warn = |flag: &str| {
                eprintln!(
                    "warning: {}:{line}: ignoring the unknown flag {flag}",
                    path.display()
                )
            };
            remembered.insert(text.to_owned(), parser.parse(text, warn)?);
        }
        found = true;
        visit(Logged {
            line,
            text,
            flags: &remembered[text],
        })
    })?;
    ensure!(
        parser.arguments(&pending).is_none(),
        "{}: the last command line ends with a backslash",
        path.display()
    );
    ensure!(found, "{} holds no {PROGRAM} command line", path.display());
    Ok(())
}

struct Parser {
    command: clap::Command,
    problem_flags: HashSet<String>,
    ignored_flags: HashSet<String>,
}

impl Parser {
    fn new() -> Self {
        let command = ProblemFlags::augment_args(clap::Command::new(PROGRAM))
            .no_binary_name(true)
            .args_override_self(true);
        let spellings = |flag: &clap::Arg| {
            let longs = flag
                .get_long()
                .into_iter()
                .chain(flag.get_all_aliases().unwrap_or_default());
            longs
                .map(|long| format!("--{long}"))
                .chain(flag.get_short().map(|short| format!("-{short}")))
                .collect::<Vec<_>>()
        };
        Self {
            problem_flags: command.get_arguments().flat_map(spellings).collect(),
            ignored_flags: RUN_FLAGS.split_whitespace().map(str::to_owned).collect(),
            command,
        }
    }

    /// The flags of a line that is a command line.
    fn arguments<'a>(&self, line: &'a str) -> Option<&'a str> {
        if line.starts_with('#') {
            return None;
        }
        let arguments = line.rsplit_once(PROGRAM).map_or(line, |(_, rest)| rest);
        // A comment, a pipe or a redirection ends it, as in a script.
        let ends = ["#", "|", ";", " 2>", " &", ">"]
            .iter()
            .filter_map(|end| arguments.find(end));
        let arguments = arguments[..ends.min().unwrap_or(arguments.len())].trim();
        flag_name(arguments.split_whitespace().next()?)?;
        let mut flags = arguments.split_whitespace().filter_map(flag_name);
        flags
            .any(|flag| self.problem_flags.contains(flag))
            .then_some(arguments)
    }

    fn parse(&mut self, arguments: &str, warn: impl Fn(&str)) -> anyhow::Result<ProblemFlags> {
        let mut keep = true;
        let words = arguments
            .split_whitespace()
            .map(|word| word.trim_matches(['"', '\'']))
            .filter(|word| {
                if let Some(flag) = flag_name(word) {
                    keep = self.problem_flags.contains(flag);
                    if !keep && self.ignored_flags.insert(flag.to_owned()) {
                        warn(flag);
                    }
                }
                keep
            });
        let matches = self
            .command
            .try_get_matches_from_mut(words)
            .map_err(|error| {
                let rendered = error.to_string();
                anyhow!(
                    "{}",
                    rendered
                        .lines()
                        .next()
                        .unwrap_or_default()
                        .trim_start_matches("error: ")
                )
            })?;
        Ok(ProblemFlags::from_arg_matches(&matches)?)
    }
}

/// The flag that a word starts with, without a value attached to it. A negative number is none.
fn flag_name(word: &str) -> Option<&str> {
    match word.as_bytes() {
        [b'-', b'-', letter, ..] if letter.is_ascii_alphabetic() => word.split('=').next(),
        [b'-', letter, ..] if letter.is_ascii_alphabetic() => Some(&word[..2]),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use gemmsmith_gemm::{DataType, Problem};

    use super::*;

    fn names(log: &str) -> Result<Vec<String>, String> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, log).unwrap();
        let mut names = Vec::new();
        let result = read(file.path(), |logged| {
            names.push(Problem::from(logged.flags.gemm(DataType::F16)?).name());
            Ok(())
        });
        result.map(|()| names).map_err(|error| format!("{error:#}"))
    }

    #[test]
    fn command_lines_are_found_among_other_output() {
        let log = "\u{feff}loading -m odel\r\n-----\r\n# hipblaslt-bench -m 9\r\nhipblaslt-bench INFO: lda < min_lda\r\n\
            [rank 0] ./hipblaslt-bench --api_method c -m 64 -n 32 -k 16 --lda 16 --stride_a 0 --alpha -1.5 --transA T \
            --scaleA s --scaleB 1 --a_type f8_r --b_type f8_r --c_type bf16_r --d_type bf16_r --bias_vector \
            --bias_source d --solution_index -1 --activation_type gelu --any_stride --iters 0\r\n\
            -m 3 -k 2 \\\r\n  -r f64_r -n 2\r\nhipblaslt-bench -m 1 -n 2 2>&1 | tee out";
        let expected = [
            "BM_Gemm<f8,bfloat16>/t/n/64/16/32/scaled/bias/gelu/usm",
            "BM_Gemm<double>/n/n/3/2/2/usm",
            "BM_Gemm<half>/n/n/1/128/2/usm",
        ];
        assert_eq!(names(log).unwrap(), expected);
    }

    #[test]
    fn a_bad_value_is_reported_with_its_line() {
        let error = names("starting\nhipblaslt-bench -m 12x\n").unwrap_err();
        assert!(error.contains(":2: invalid value '12x'"), "{error}");
        assert!(
            names("nothing here\n")
                .unwrap_err()
                .contains("no hipblaslt-bench command line")
        );
    }
}
