//! What every command that writes guarantees. Commands are held at a known point by a folder's lock
//! or by a full pipe, never by the clock.

use std::fs::{self, File, Permissions};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::{Child, Stdio};

use gemmsmith_tests::{Run, Sandbox, files_below};

use crate::fixtures::{LOGIC, edited, logic_with, retuned};
use crate::sandbox;

const PROGRAM: &str = env!("CARGO_BIN_EXE_gemmsmith");
const MERGE: &str = "merge logic new.yaml --in-place";

fn with_results() -> Sandbox {
    let sandbox = sandbox();
    sandbox
        .write("logic/a.yaml", LOGIC)
        .write("new.yaml", retuned("11, 11, 1, 11", "1.0"));
    sandbox
}

fn contents(sandbox: &Sandbox) -> Vec<(PathBuf, Vec<u8>)> {
    let files = files_below(&sandbox.path("")).into_iter();
    files
        .map(|file| (file.clone(), sandbox.bytes(file)))
        .collect()
}

fn run_under(sandbox: &Sandbox, limits: &str, line: &str) -> Run {
    let script = format!("ulimit -c 0; {limits}; exec \"$0\" {line}");
    Run::of(sandbox.command("sh").args(["-c", &script, PROGRAM]))
}

/// Stands for another writer until it is dropped.
fn take_turn(sandbox: &Sandbox, folder: &str) -> File {
    let folder = File::open(sandbox.path(folder)).unwrap();
    folder.lock().unwrap();
    folder
}

/// Starts gemmsmith, and returns once it says that it waits for its turn.
fn waiting(sandbox: &Sandbox, line: &str) -> Child {
    let mut command = sandbox.gemmsmith();
    command.args(line.split_whitespace());
    let mut child = command
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut said = String::new();
    let mut stderr = BufReader::new(child.stderr.as_mut().unwrap());
    stderr.read_line(&mut said).unwrap();
    assert!(said.starts_with("Waiting for another writer"), "{said}");
    child
}

#[track_caller]
fn assert_passes(child: Child) {
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{output:?}");
}

/// A merge that has written its result aside, and cannot go on until its report is read.
struct HeldMerge {
    child: Child,
    stderr: UnixStream,
}

impl HeldMerge {
    /// `signals` is an option of `env`.
    fn start(sandbox: &Sandbox, signals: &str) -> Self {
        let (stderr, mut full) = UnixStream::pair().unwrap();
        full.set_nonblocking(true).unwrap();
        while full.write(&[b' '; 4096]).is_ok() {}
        full.set_nonblocking(false).unwrap();
        let mut command = sandbox.command("env");
        command.args([signals, PROGRAM]).args(MERGE.split(' '));
        let mut child = command.stderr(OwnedFd::from(full)).spawn().unwrap();
        while fs::read_dir(sandbox.path("logic")).unwrap().count() < 2 {
            assert_eq!(child.try_wait().unwrap(), None);
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
        Self { child, stderr }
    }

    fn send(&self, sandbox: &Sandbox, signal: i32) {
        let script = format!("kill -{signal} {}", self.child.id());
        Run::of(sandbox.command("sh").args(["-c", &script])).exits(0);
    }

    fn release(mut self) -> io::Result<Run> {
        let mut stderr = String::new();
        self.stderr.read_to_string(&mut stderr)?;
        Ok(Run {
            status: self.child.wait()?.code(),
            stdout: String::new(),
            stderr: stderr.trim().to_owned(),
        })
    }
}

#[test]
fn two_merges_and_a_fix_at_once_all_count() {
    let sandbox = with_results();
    sandbox
        .write("logic/a.yaml", logic_with("NoReject: 1"))
        .write("other.yaml", retuned("22, 22, 1, 22", "1.0"));
    let turn = take_turn(&sandbox, "logic");
    let fix = waiting(&sandbox, "lint logic --select type-mismatch --fix");
    let merges =
        [MERGE, "merge logic/a.yaml other.yaml --in-place"].map(|line| waiting(&sandbox, line));
    sandbox.write("logic/a.yaml", logic_with("NoReject: 1\n    StaggerU: 4"));
    drop(turn);
    merges.into_iter().chain([fix]).for_each(assert_passes);
    let logic = sandbox.read("logic/a.yaml");
    for part in [
        "[11, 11, 1, 11]",
        "[22, 22, 1, 22]",
        "NoReject: true",
        "StaggerU: 4",
    ] {
        assert!(logic.contains(part), "no {part} in {logic}");
    }
    assert_eq!(files_below(&sandbox.path("logic")).len(), 1);
}

#[test]
fn a_file_that_someone_else_saved_meanwhile_is_left_to_them() {
    let sandbox = with_results();
    let merge = HeldMerge::start(&sandbox, "--default-signal");
    let saved = edited(LOGIC, "900.5", "900.6");
    sandbox.write("logic/a.yaml", &saved);
    let run = merge.release().unwrap();
    run.exits(2).says("changed since it was read");
    assert_eq!(sandbox.read("logic/a.yaml"), saved);
    assert_eq!(files_below(&sandbox.path("logic")).len(), 1);
}

#[test]
fn an_interruption_leaves_nothing_and_the_next_run_clears_what_a_kill_left() {
    let [hangup, interrupt, kill, terminate] = [1, 2, 9, 15];
    let sandbox = with_results();
    let before = contents(&sandbox);
    for signal in [hangup, interrupt, terminate, kill] {
        assert_eq!(contents(&sandbox), before);
        let mut merge = HeldMerge::start(&sandbox, "--default-signal");
        merge.send(&sandbox, signal);
        assert_eq!(merge.child.wait().unwrap().signal(), Some(signal));
    }
    assert_eq!(contents(&sandbox).len(), before.len() + 1);
    sandbox.run("convert logic --to list --in-place").exits(0);
    assert_eq!(contents(&sandbox), before);

    let under_nohup = HeldMerge::start(&sandbox, "--ignore-signal=HUP");
    under_nohup.send(&sandbox, hangup);
    under_nohup.release().unwrap().exits(0).says("Wrote 1 file");
}

#[test]
fn a_failing_write_changes_nothing() {
    let sandbox = with_results();
    sandbox.write(
        "logic/z.yaml",
        LOGIC.to_owned() + &"# padding\n".repeat(10_000),
    );
    fs::hard_link(sandbox.path("logic/a.yaml"), sandbox.path("link")).unwrap();
    let before = contents(&sandbox);
    for output in ["--in-place", "--out made/for/it"] {
        for (signal, status) in [("-", None), ("''", Some(2))] {
            let limits = format!("trap {signal} XFSZ; ulimit -f 64");
            let line = format!("convert logic --to dict --jobs 1 {output}");
            assert_eq!(run_under(&sandbox, &limits, &line).status, status);
            assert!(contents(&sandbox) == before && !sandbox.path("made").exists());
        }
    }
    sandbox.run("convert logic --to dict --in-place").exits(0);
    assert!(sandbox.read("link").starts_with("MinimumRequiredVersion"));
}

#[test]
fn more_folders_than_descriptors_are_written() {
    let sandbox = sandbox();
    for number in 0..50 {
        sandbox.write(format!("logic/{number}/a.yaml"), LOGIC);
    }
    let line = "convert logic --to dict --in-place --jobs 2";
    let run = run_under(&sandbox, "ulimit -n 32", line);
    run.exits(0).says("Wrote 50 files");
}

#[test]
fn files_written_beside_a_running_build_stay() {
    let build = "codegen logic --out out --runtime 2024-10";
    let sandbox = with_results();
    sandbox.run(build).exits(0);
    sandbox.write(
        "logic/a.yaml",
        edited(LOGIC, "TransposeB: false", "TransposeB: true"),
    );
    let turn = take_turn(&sandbox, "out");
    let folder = turn.metadata().unwrap().ino();
    let mut child = waiting(&sandbox, build);
    sandbox.write("out/0.co", "code");
    drop(turn);
    let mut written = 1;
    while written < 2000 && child.try_wait().unwrap().is_none() {
        sandbox.write(format!("out/{written}.co"), "code");
        written += 1;
    }
    assert_passes(child);
    assert_eq!(files_below(&sandbox.path("out")).len(), written + 2);
    // A compiler that stands in the folder would go on writing into one that was swapped out.
    assert_eq!(fs::metadata(sandbox.path("out")).unwrap().ino(), folder);
    sandbox.run(&format!("{build} --check")).exits(0);
}

#[test]
fn a_build_into_a_linked_copy_leaves_the_original_whole() {
    let build = |out: &str| format!("codegen logic --out {out} --runtime 2024-10");
    let sandbox = with_results();
    sandbox.run(&build("original")).exits(0);
    let originals = files_below(&sandbox.path("original"));
    let read_all = || Vec::from_iter(originals.iter().map(|file| fs::read(file).unwrap()));
    let before = read_all();
    let (hard, soft) = (sandbox.path("hard"), sandbox.path("soft"));
    fs::create_dir(&hard).unwrap();
    fs::create_dir(&soft).unwrap();
    for file in &originals {
        fs::hard_link(file, hard.join(file.file_name().unwrap())).unwrap();
        std::os::unix::fs::symlink(file, soft.join(file.file_name().unwrap())).unwrap();
    }
    sandbox.write(
        "logic/b.yaml",
        edited(LOGIC, "TransposeB: false", "TransposeB: true"),
    );
    sandbox.run(&build("hard")).exits(0);
    sandbox.run(&format!("{} --check", build("hard"))).exits(0);
    sandbox.run(&build("soft")).exits(2).says("symbolic links");
    assert!(read_all() == before);
    assert_eq!(fs::read_dir(soft).unwrap().count(), originals.len());
}

#[test]
fn an_empty_file_becomes_a_baseline() {
    let sandbox = with_results();
    sandbox.write("made.json", "");
    sandbox
        .run("lint logic --write-baseline made.json")
        .exits(0);
    sandbox.run("lint logic --baseline made.json").exits(0);
}

#[test]
fn no_command_writes_over_an_input_another_kind_or_a_read_only_file() {
    let sandbox = with_results();
    sandbox
        .write("notes.md", "# Notes\n")
        .write("package.json", "{}\n")
        .write("locked.yaml", logic_with("NoReject: 1"));
    fs::set_permissions(sandbox.path("locked.yaml"), Permissions::from_mode(0o444)).unwrap();
    let bench = "bench -m 8 -n 8 -k 8 -r f32_r";
    let before = contents(&sandbox);
    for (line, cause) in [
        ("inspect --html new.yaml logic/a.yaml", "not an HTML page"),
        ("inspect new.yaml --html new.yaml", "an input"),
        ("merge logic/a.yaml new.yaml --out new.yaml", "an input"),
        (
            "merge logic/a.yaml new.yaml --out notes.md",
            "not library logic",
        ),
        ("convert logic --to dict --out logic", "use `--in-place`"),
        ("lint logic --write-baseline package.json", "the baseline"),
        (&format!("{bench} --out notes.md"), "not the table"),
        (&format!("{bench} --out package.json"), "not the JSON"),
        ("convert locked.yaml --to dict --in-place", "read-only"),
        ("lint locked.yaml --fix", "read-only"),
    ] {
        sandbox.run(line).exits(2).says(cause);
        assert!(contents(&sandbox) == before, "{line}");
    }
    for input in ["new.yaml", "logic/a.yaml"] {
        sandbox
            .run(&format!("inspect {input} --html page.html"))
            .exits(0);
        sandbox
            .run(&format!("convert {input} --to dict --out dict.yaml"))
            .exits(0);
    }
}
