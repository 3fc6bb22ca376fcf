//! Running the program in a folder of its own.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

/// A temporary working directory, cut off from the user's git settings.
pub struct Sandbox {
    folder: TempDir,
    program: PathBuf,
}

/// A finished process.
#[derive(Debug)]
pub struct Run {
    /// Its exit status; `None` if a signal ended it.
    pub status: Option<i32>,
    /// Its standard output.
    pub stdout: String,
    /// Its standard error.
    pub stderr: String,
}

impl Sandbox {
    /// An empty sandbox for the gemmsmith at `program`.
    pub fn new(program: impl Into<PathBuf>) -> Self {
        Self {
            folder: TempDir::new().unwrap(),
            program: program.into(),
        }
    }

    /// The full path of `name` in the sandbox.
    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Writes a file, making its folders.
    pub fn write(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) -> &Self {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    /// Copies the files below `from` into the folder `to`.
    pub fn copy_in(&self, from: &Path, to: &str) -> &Self {
        for file in crate::files_below(from) {
            self.write(
                Path::new(to).join(file.strip_prefix(from).unwrap()),
                fs::read(&file).unwrap(),
            );
        }
        self
    }

    /// Reads a file's bytes.
    #[track_caller]
    pub fn bytes(&self, name: impl AsRef<Path>) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// Reads a text file.
    #[track_caller]
    pub fn read(&self, name: impl AsRef<Path>) -> String {
        String::from_utf8(self.bytes(name)).unwrap()
    }

    /// Any program, set up to run in the sandbox.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        for (name, _) in
            std::env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"GIT_"))
        {
            command.env_remove(name);
        }
        command
            .current_dir(self.folder.path())
            .env("NO_COLOR", "1")
            .env_remove("GITHUB_WORKSPACE");
        command
            .env("GIT_CONFIG_GLOBAL", "/dev/null")
            .env("GIT_CONFIG_NOSYSTEM", "1");
        command.env(
            "GIT_CEILING_DIRECTORIES",
            self.folder.path().parent().unwrap(),
        );
        command
    }

    /// gemmsmith, set up to run in the sandbox.
    pub fn gemmsmith(&self) -> Command {
        self.command(&self.program)
    }

    /// Runs gemmsmith with the words of `line`.
    pub fn run(&self, line: &str) -> Run {
        Run::of(self.gemmsmith().args(line.split_whitespace()))
    }

    /// Runs git with the words of `line`.
    pub fn git(&self, line: &str) -> Run {
        Run::of(
            self.command("git")
                .args([
                    "-c",
                    "user.name=test",
                    "-c",
                    "user.email=test@example.invalid",
                ])
                .args(line.split_whitespace()),
        )
    }
}

impl Run {
    /// Runs `command` to its end.
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Self {
            status: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }

    /// Asserts the exit status.
    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(
            self.status,
            Some(status),
            "stdout: {:.4000}\nstderr: {:.4000}",
            self.stdout,
            self.stderr
        );
        self
    }

    /// Asserts that one of the streams holds `text`.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(
            self.stdout.contains(text) || self.stderr.contains(text),
            "no {text:?} in\n{:.4000}\n{:.4000}",
            self.stdout,
            self.stderr
        );
        self
    }

    /// Standard output as JSON.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error} in {:.4000}", self.stdout))
    }
}
