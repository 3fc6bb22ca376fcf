//! `lint`: checks, and repairs, YAML and kernel metadata, and checks built libraries.

mod architectures;
mod args;
mod baseline;
mod changes;
mod check;
mod context;
mod format;
mod input;
mod inputs;
mod known_bugs;
mod policy;
mod totals;

use std::io::{self, BufWriter, Write};

use gemmsmith_lint::{Rule, Tree};

use crate::wording::count;
use crate::{Outcome, jobs};
pub use args::Args;
use baseline::Coverage;
use check::{Checked, Checker, Repairs};
use policy::Policy;
use totals::Totals;

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    if let Some(rule) = args.explain {
        return explain(rule);
    }
    let settings = args.settings.load()?;
    let policy = Policy::new(&args, &settings)?;
    let inputs = inputs::gather(&args, &settings, &policy)?;
    let mut linter = policy::linter(&args, &settings)?;
    linter.kernels = inputs.kernels();
    let checker = Checker {
        linter: &linter,
        policy: &policy,
        repairs: match () {
            _ if args.diff => Repairs::Show,
            _ if args.fix => Repairs::Write,
            _ => Repairs::Leave,
        },
    };
    let mut recorder = args
        .write_baseline
        .as_ref()
        .map(|path| baseline::Recorder::new(path.as_deref(), &args, &settings))
        .transpose()?;

    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    let mut printer = match () {
        _ if args.diff => format::patch(),
        _ if args.statistics => format::statistics(args.format)?,
        _ => args.format.printer(),
    };
    let (mut totals, mut tree) = (Totals::default(), Tree::default());
    let bar = jobs::progress("Checking", inputs.checked.len());
    let mut publish = |mut checked: Checked, coverage: Coverage, totals: &mut Totals| {
        if let Some(recorder) = &mut recorder {
            recorder.take(&mut checked, coverage, &linter);
        }
        totals.add(&checked);
        if let Some(error) = checked.write_failure.take() {
            bar.suspend(|| eprintln!("error: {error:#}"));
        }
        anyhow::Ok(printer.file(&checked, &mut out)?)
    };
    args.jobs.in_order_sized(
        &inputs.checked,
        input::Input::bytes,
        |input| (input.role, checker.file(input)),
        |(role, mut checked)| {
            bar.inc(1);
            totals.files += 1;
            if let Some(facts) = checked.facts.take() {
                tree.add(checked.path.clone(), role, facts);
            }
            publish(checked, Coverage::Whole, &mut totals)
        },
    )?;
    context::complete(&mut tree, &inputs, &linter, &policy, &args.jobs)?;
    let mut late = tree.check(&linter);
    for (path, findings) in context::users_of_changed_kernels(&inputs, &linter, &args.jobs)? {
        late.entry(path).or_default().extend(findings);
    }
    late.retain(|path, findings| !findings.is_empty() && !policy.excludes(path));
    for (path, findings) in late {
        let checked = checker.across_files(inputs.find(&path), path, findings);
        publish(checked, Coverage::Part, &mut totals)?;
    }
    bar.finish_and_clear();
    printer.finish(&mut out)?;
    out.flush()?;

    let stale = policy.stale_known_bugs(&linter);
    stale.iter().for_each(|entry| {
        eprintln!(
            "{}: {entry}",
            if args.strict_known_bugs {
                "error"
            } else {
                "warning"
            }
        )
    });
    eprintln!("{}", totals.summary(args.unsafe_fixes));
    if let Some(recorder) = recorder {
        eprintln!("{}", recorder.write()?);
    }
    anyhow::ensure!(
        totals.write_failures == 0,
        "{} could not be repaired",
        count(totals.write_failures, "file")
    );
    Ok(Outcome::passed_if(
        totals.errors == 0 && (stale.is_empty() || !args.strict_known_bugs),
    ))
}

fn explain(rule: Option<Rule>) -> anyhow::Result<Outcome> {
    let mut out = io::stdout().lock();
    match rule {
        Some(rule) => write!(out, "{}", rule.explanation(1))?,
        None => Rule::ALL
            .iter()
            .try_for_each(|rule| writeln!(out, "{:24}{}", rule.name(), rule.summary()))?,
    }
    Ok(Outcome::Passed)
}
