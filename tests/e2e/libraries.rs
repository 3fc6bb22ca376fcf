//! Where `codegen` puts libraries, and what it does about those already there.

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use gemmsmith_library::installed::Installation;
use gemmsmith_library::select::Selector;
use gemmsmith_tests::{Sandbox, files_below};

use crate::fixtures::{LOGIC, edited};
use crate::sandbox;

const CHILD: &str = "TensileLibrary_HH_HH_Type_HH_HPA_Contraction_l_Alik_Bljk_Cijk_Dijk_gfx942";
const NEW: &str = "codegen logic --out out --runtime 2026";
const OLD: &str = "codegen logic --out out --runtime 2024-10";

fn with_logic() -> Sandbox {
    let sandbox = sandbox();
    sandbox.write("logic/a.yaml", LOGIC);
    sandbox
}

fn names(sandbox: &Sandbox, folder: &str) -> Vec<String> {
    let (folder, name) = (sandbox.path(folder), |file: &std::path::Path| {
        file.display().to_string()
    });
    files_below(&folder)
        .iter()
        .map(|file| name(file.strip_prefix(&folder).unwrap()))
        .collect()
}

fn contents(sandbox: &Sandbox) -> Vec<(PathBuf, Vec<u8>)> {
    files_below(&sandbox.path("out"))
        .into_iter()
        .map(|file| (file.clone(), fs::read(file).unwrap()))
        .collect()
}

fn of_2026(extension: &str) -> [String; 3] {
    [
        CHILD,
        "TensileLibrary_lazy_gfx942",
        "TensileLiteLibrary_lazy_gfx942_Mapping",
    ]
    .map(|stem| format!("gfx942/{stem}.{extension}"))
}

#[test]
fn compressed_and_plain_files_replace_each_other() {
    let sandbox = with_logic();
    for (flag, extension) in [
        ("", "dat.zlib"),
        ("--uncompressed", "dat"),
        ("", "dat.zlib"),
    ] {
        sandbox.run(&format!("{NEW} {flag}")).exits(0);
        assert_eq!(names(&sandbox, "out"), of_2026(extension));
        sandbox
            .run("select out --arch gfx942 --cus 304 --transA T -m 128 -n 128 -k 256")
            .exits(0)
            .says("  0 Cijk_");
    }
    sandbox
        .run("codegen logic --out out/gfx942 --runtime 2024-10")
        .exits(0);
    assert!(
        !names(&sandbox, "out")
            .iter()
            .any(|name| name.contains("/TensileLibrary_") && name.ends_with(".zlib"))
    );
}

#[test]
fn the_other_layouts_need_no_mapping() {
    for (layout, file) in [
        ("separate", "gfx942/TensileLibrary_gfx942.dat.zlib"),
        ("single", "TensileLibrary.dat.zlib"),
    ] {
        let sandbox = with_logic();
        sandbox.run(&format!("{NEW} --layout {layout}")).exits(0);
        assert_eq!(names(&sandbox, "out"), [file]);
        sandbox
            .run("select out --arch gfx942 --cus 304 --transA T -m 9000 -n 9000")
            .exits(0)
            .says("  1 Cijk_");
    }
}

#[test]
fn only_the_named_architectures_are_read() {
    let sandbox = with_logic();
    sandbox.write(
        "logic/b.yaml",
        edited(
            &edited(LOGIC, "- gfx942", "- gfx90a"),
            "DepthU: 32",
            "DepthU: deep",
        ),
    );
    sandbox.write(
        "logic/Experimental/c.yaml",
        edited(LOGIC, "DataType: 4", "DataType: 7"),
    );
    sandbox.run(NEW).exits(1).says("b.yaml");
    sandbox
        .run(&format!("{NEW} --architecture gfx942:xnack+;gfx942:xnack-"))
        .exits(0);
    assert_eq!(names(&sandbox, "out"), of_2026("dat.zlib"));
    sandbox
        .run(&format!("{NEW} --architecture gfx942,gfx1201"))
        .exits(2)
        .says("no library logic for gfx1201");
}

#[test]
fn the_check_names_each_difference_and_writes_nothing() {
    for build in [OLD, NEW] {
        let (sandbox, check) = (with_logic(), format!("{build} --check"));
        sandbox.run(&check).exits(1).says("is missing");
        assert!(!sandbox.path("out").exists());
        sandbox.run(build).exits(0);
        sandbox.run(&check).exits(0).says("is up to date");
        let before = contents(&sandbox);
        sandbox.write(
            "logic/a.yaml",
            edited(LOGIC, "TransposeB: false", "TransposeB: true"),
        );
        sandbox
            .run(&check)
            .exits(1)
            .says("differs")
            .says("is left from another build");
        assert_eq!(contents(&sandbox), before);
    }
}

#[test]
fn a_rebuild_touches_only_what_changed() {
    for (build, folder) in [(OLD, "out"), (NEW, "out/gfx942")] {
        let sandbox = with_logic();
        sandbox.write(
            "logic/b.yaml",
            edited(LOGIC, "TransposeB: false", "TransposeB: true"),
        );
        sandbox.run(build).exits(0);
        sandbox.write(format!("{folder}/Kernels.co"), "code");
        let long_ago = SystemTime::UNIX_EPOCH + Duration::from_secs(1 << 20);
        for file in files_below(&sandbox.path("out")) {
            fs::File::open(file)
                .unwrap()
                .set_modified(long_ago)
                .unwrap();
        }
        let kept = |part: &str| {
            let files = files_below(&sandbox.path("out"))
                .into_iter()
                .filter(|file| file.to_string_lossy().contains(part));
            files
                .map(|file| fs::metadata(file).unwrap().modified().unwrap() == long_ago)
                .collect::<Vec<_>>()
        };
        sandbox.run(build).exits(0).says("; 0 changed");
        assert!(!kept("").contains(&false));
        sandbox.write(
            "logic/b.yaml",
            edited(LOGIC, "TransposeA: true", "TransposeA: false"),
        );
        sandbox.run(build).exits(0);
        let states = [
            "Kernels.co",
            CHILD,
            "/TensileLibrary_lazy",
            "_Ailk_Bljk_",
            "_Bjlk_",
            ".gemmsmith",
        ]
        .map(kept);
        assert_eq!(states, [&[true][..], &[true], &[false], &[false], &[], &[]]);
        assert_eq!(fs::read_dir(sandbox.path("")).unwrap().count(), 2);
    }
}

/// A limit on the size of files stops a build part of the way, as a kill or a full disk would.
#[cfg(unix)]
#[test]
fn a_build_that_is_cut_off_leaves_the_old_library() {
    for build in [OLD.to_owned(), format!("{NEW} --uncompressed")] {
        let sandbox = with_logic();
        sandbox.run(&build).exits(0);
        let before = contents(&sandbox);
        sandbox.write(
            "logic/b.yaml",
            edited(LOGIC, "TransposeB: false", "TransposeB: true"),
        );
        for signal in ["", "trap '' XFSZ;"] {
            let script = format!("{signal} ulimit -c 0; ulimit -f 4; exec \"$0\" {build}");
            let run = gemmsmith_tests::Run::of(sandbox.command("sh").args([
                "-c",
                &script,
                env!("CARGO_BIN_EXE_gemmsmith"),
            ]));
            assert_eq!(
                run.status,
                if signal.is_empty() { None } else { Some(2) },
                "{run:?}"
            );
            assert_eq!(contents(&sandbox), before);
        }
        sandbox.run(&build).exits(0);
        assert!(
            contents(&sandbox).len() > before.len()
                && !sandbox.path("out/.gemmsmith-build").exists()
        );
    }
}

const MASTER: &str = "TensileLibrary_lazy_gfx942.dat";

#[test]
fn a_reader_is_told_when_its_library_is_rebuilt_under_it() {
    let sandbox = with_logic();
    sandbox.run(OLD).exits(0);
    let open = || Selector::of(&Installation::at(&sandbox.path("out")), "gfx942");
    let [undisturbed, disturbed] = [(); 2].map(|()| open().unwrap().unwrap());
    sandbox.run(OLD).exits(0);
    assert_eq!(undisturbed.solutions().unwrap().len(), 2);

    let master = sandbox.bytes(format!("out/{MASTER}"));
    sandbox.write("logic/a.yaml", edited(LOGIC, "DepthU: 32", "DepthU: 16"));
    sandbox.run(OLD).exits(0).says("; 1 changed");
    assert_eq!(sandbox.bytes(format!("out/{MASTER}")), master);
    let error = disturbed.solutions().unwrap_err();
    assert!(error.message.contains("was replaced"), "{error}");
    assert_eq!(open().unwrap().unwrap().solutions().unwrap().len(), 2);
}

/// The folder as a kill between two renames leaves it, with what older versions left.
#[test]
fn a_build_that_was_killed_while_replacing_is_told_and_then_made_whole() {
    let sandbox = with_logic();
    sandbox.run(OLD).exits(0);
    let withdrawn = sandbox.path(format!("out/.gemmsmith-withdrawn-{MASTER}"));
    fs::rename(sandbox.path(format!("out/{MASTER}")), withdrawn).unwrap();
    sandbox.write("out/.gemmsmith-build/0/part", "");
    sandbox.write(".gemmsmith-build-out/part", "");
    for line in [
        "select out --arch gfx942 --cus 304",
        "lint out",
        "diff out out",
    ] {
        let run = sandbox.run(line).says("or was killed while it did");
        assert_ne!(run.status, Some(0));
    }

    let other = edited(LOGIC, "TransposeB: false", "TransposeB: true");
    sandbox.write("logic/a.yaml", other).run(OLD).exits(0);
    let child = format!("{}.dat", CHILD.replace("Bljk", "Bjlk"));
    assert_eq!(names(&sandbox, "out"), [&child, MASTER]);
    assert!(!sandbox.path(".gemmsmith-build-out").exists());
}
