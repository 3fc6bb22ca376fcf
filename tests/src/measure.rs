//! Timing whole runs of the program, for the benchmarks.

use std::ffi::OsStr;
use std::fs;
use std::path::Path;
use std::process::Stdio;
use std::time::Instant;

use crate::Sandbox;

/// GNU time, which reports a process's peak memory.
const TIME: &str = "/usr/bin/time";

/// What one run took.
#[derive(Clone, Copy)]
pub struct Sample {
    /// By the clock.
    pub seconds: f64,
    /// `None` where it was not measured.
    pub peak_megabytes: Option<f64>,
}

impl Sample {
    /// Runs gemmsmith in `sandbox`. It must end by saying `summary`.
    pub fn of(sandbox: &Sandbox, arguments: &[impl AsRef<OsStr>], summary: &str) -> Self {
        let (mut command, peak) = (sandbox.gemmsmith(), tempfile::NamedTempFile::new().unwrap());
        if Path::new(TIME).exists() {
            let program = command.get_program().to_owned();
            command = sandbox.command(TIME);
            command
                .args(["--quiet", "--format=%M", "--output"])
                .arg(peak.path())
                .arg(program);
        }
        let start = Instant::now();
        let output = command
            .args(arguments)
            .stdout(Stdio::null())
            .output()
            .unwrap();
        let seconds = start.elapsed().as_secs_f64();
        let messages = String::from_utf8_lossy(&output.stderr);
        assert!(
            matches!(output.status.code(), Some(0 | 1)) && messages.contains(summary),
            "{messages}"
        );
        let kibibytes = fs::read_to_string(peak.path())
            .unwrap()
            .trim()
            .parse::<f64>()
            .ok();
        Self {
            seconds,
            peak_megabytes: kibibytes.map(|kibibytes| kibibytes * 1024.0 / 1e6),
        }
    }

    /// The middle one by time.
    pub fn median(samples: impl IntoIterator<Item = Self>) -> Self {
        let mut samples = Vec::from_iter(samples);
        samples.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        samples[samples.len() / 2]
    }

    /// The peak as a table shows it.
    pub fn peak(&self) -> String {
        self.peak_megabytes
            .map(|peak| format!("{peak:.0}"))
            .unwrap_or_default()
    }
}
