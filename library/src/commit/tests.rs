use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};

use tempfile::TempDir;

use super::*;

const WORDS: Kind = Kind::new("a list of words", |bytes| bytes.starts_with(b"words"));

struct Folder(TempDir);

impl Folder {
    fn with(names: &[&str]) -> Self {
        let folder = Self(TempDir::new().unwrap());
        for name in names {
            fs::write(folder.path(name), "old").unwrap();
        }
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn begin(&self) -> Commit {
        Commit::begin([self.path("any")]).unwrap()
    }

    /// Each name with its content, as in `a=old b=new`.
    fn listing(&self) -> String {
        let entries = fs::read_dir(self.0.path()).unwrap().flatten();
        let texts = entries.map(|entry| (entry.file_name(), fs::read_to_string(entry.path())));
        let describe = |(name, text): (std::ffi::OsString, io::Result<String>)| {
            format!("{}={}", name.display(), text.unwrap_or_default())
        };
        let sorted = BTreeMap::from_iter(texts).into_iter();
        sorted.map(describe).collect::<Vec<_>>().join(" ")
    }

    fn write(&self, commit: &Commit, name: &str) -> Result<bool, Error> {
        commit.write(&self.path(name), Kind::ANY, b"new")
    }
}

#[track_caller]
fn assert_refused<T>(result: Result<T, Error>, cause: &str) {
    let message = result.err().expect("it was not refused").message;
    assert!(message.contains(cause), "{message}");
}

#[test]
fn a_dropped_commit_leaves_no_trace_and_a_finished_one_only_its_changes() {
    let folder = Folder::with(&["a", "b", "c"]);
    let prepare = || {
        let commit = folder.begin();
        assert!(folder.write(&commit, "a").unwrap());
        assert!(!commit.write(&folder.path("b"), Kind::ANY, b"old").unwrap());
        commit.remove(&folder.path("c")).unwrap();
        folder.write(&commit, "d/e/f").unwrap();
        commit
    };
    drop(prepare());
    assert_eq!(folder.listing(), "a=old b=old c=old");
    assert_eq!(prepare().finish(), Ok(3));
    assert_eq!(folder.listing(), "a=new b=old d=");
    assert_eq!(fs::read(folder.path("d/e/f")).unwrap(), b"new");
}

#[test]
fn a_file_that_changed_or_appeared_since_it_was_read_stops_all() {
    for (name, listing) in [("b", "a=old b=odd"), ("c", "a=old b=old c=odd")] {
        let folder = Folder::with(&["a", "b"]);
        let commit = folder.begin();
        commit.read(&folder.path(name)).unwrap();
        fs::write(folder.path(name), "odd").unwrap();
        folder.write(&commit, "a").unwrap();
        folder.write(&commit, name).unwrap();
        assert_refused(commit.finish(), "changed since it was read");
        assert_eq!(folder.listing(), listing);
    }
}

#[test]
fn an_input_is_safe_under_all_its_names_unless_it_is_edited() {
    let folder = Folder::with(&["a"]);
    symlink("a", folder.path("soft")).unwrap();
    fs::hard_link(folder.path("a"), folder.path("hard")).unwrap();
    let commit = folder.begin();
    commit.protect(&folder.path("a"));
    for name in ["a", "soft", "hard"] {
        assert_refused(folder.write(&commit, name), "an input");
    }
    assert_refused(commit.remove(&folder.path("a")), "an input");
    commit.read(&folder.path("a")).unwrap();
    folder.write(&commit, "a").unwrap();
    assert_eq!(commit.finish(), Ok(1));
    assert_eq!(folder.listing(), "a=new hard=new soft=new");
}

#[test]
fn both_the_old_file_and_the_result_must_be_of_the_kind() {
    let folder = Folder::with(&["a"]);
    let write = |name, bytes| write_file(&folder.path(name), WORDS, bytes, &[]);
    assert_refused(write("a", b"words"), "it is not a list of words");
    assert_refused(write("b", b"other"), "would not be read as a list of words");
    fs::write(folder.path("b"), "").unwrap();
    assert_eq!(write("b", b"words"), Ok(true));
    assert_eq!(write("b", b"words 2"), Ok(true));
    assert_eq!(folder.listing(), "a=old b=words 2");
}

#[test]
fn mode_owner_and_links_stay() {
    let folder = Folder::with(&["a", "b"]);
    fs::hard_link(folder.path("b"), folder.path("hard")).unwrap();
    symlink("a", folder.path("soft")).unwrap();
    symlink("made", folder.path("dangling")).unwrap();
    fs::set_permissions(folder.path("a"), Permissions::from_mode(0o651)).unwrap();
    // Only root can give it another owner to keep.
    let _ = chown(folder.path("a"), Some(1234), Some(5678));
    let traits = |name| {
        let file = fs::metadata(folder.path(name)).unwrap();
        [file.mode(), file.uid(), file.gid(), file.nlink() as u32]
    };
    let before = ["a", "b"].map(traits);
    let commit = folder.begin();
    for name in ["a", "soft", "b", "hard", "dangling"] {
        folder.write(&commit, name).unwrap();
    }
    assert_eq!(commit.finish(), Ok(3));
    assert_eq!(
        folder.listing(),
        "a=new b=new dangling=new hard=new made=new soft=new"
    );
    assert_eq!(["a", "b"].map(traits), before);
    assert!(folder.path("soft").is_symlink() && folder.path("dangling").is_symlink());
}

#[test]
fn two_names_of_one_file_cannot_get_two_contents() {
    let folder = Folder::with(&["a"]);
    fs::hard_link(folder.path("a"), folder.path("b")).unwrap();
    let commit = folder.begin();
    folder.write(&commit, "a").unwrap();
    commit.write(&folder.path("b"), Kind::ANY, b"old").unwrap();
    assert_refused(commit.finish(), "the same file as");
    assert_eq!(folder.listing(), "a=old b=old");
}

#[test]
fn a_read_only_file_is_neither_replaced_nor_removed() {
    let folder = Folder::with(&["a"]);
    fs::set_permissions(folder.path("a"), Permissions::from_mode(0o444)).unwrap();
    let commit = folder.begin();
    assert_refused(folder.write(&commit, "a"), "read-only");
    assert_refused(commit.remove(&folder.path("a")), "read-only");
    assert_eq!(
        commit.write(&folder.path("a"), Kind::ANY, b"old"),
        Ok(false)
    );
}

#[test]
fn a_step_that_fails_takes_back_those_before_it() {
    let folder = Folder::with(&["a", "b", "gone", "master"]);
    fs::hard_link(folder.path("b"), folder.path("hard")).unwrap();
    let commit = folder.begin();
    for name in ["a", "b", "c", "master", "z/last"] {
        folder.write(&commit, name).unwrap();
    }
    commit.remove(&folder.path("gone")).unwrap();
    commit.mark_master(&folder.path("master"));
    fs::remove_dir_all(folder.path("z")).unwrap();
    assert_refused(commit.finish(), "No such file");
    assert_eq!(folder.listing(), "a=old b=old gone=old hard=old master=old");
    assert_eq!(fs::metadata(folder.path("b")).unwrap().nlink(), 2);
}

#[test]
fn writers_take_turns() {
    let folder = Folder::with(&["a"]);
    let append = || {
        let commit = folder.begin();
        let old = commit.read(&folder.path("a")).unwrap().unwrap();
        let longer = [&old[..], b"+"].concat();
        commit.write(&folder.path("a"), Kind::ANY, &longer).unwrap();
        commit.finish().unwrap();
    };
    std::thread::scope(|scope| (0..8).for_each(|_| drop(scope.spawn(append))));
    assert_eq!(folder.listing(), "a=old++++++++");
}

#[test]
fn a_series_keeps_each_edit_whose_file_is_still_as_it_was() {
    let folder = Folder::with(&["a", "b"]);
    symlink("a", folder.path("soft")).unwrap();
    let series = Series::begin([folder.path("a")]).unwrap();
    let replace = |name, old| series.replace(&folder.path(name), old, b"new");
    assert_eq!(
        [replace("a", b"old"), replace("soft", b"old")],
        [Ok(()), Ok(())]
    );
    assert_refused(replace("b", b"odd"), "changed since it was read");
    assert_eq!(folder.listing(), "a=new b=old soft=new");
}

#[test]
fn only_our_own_leftovers_are_cleared() {
    let folder = Folder::with(&[".gemmsmith-a1B2c3D4e5F6.tmp", ".gemmsmith-config"]);
    drop(folder.begin());
    assert_eq!(folder.listing(), ".gemmsmith-config=old");
}
