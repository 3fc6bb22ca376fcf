//! The rules on whole installations: code objects, names, folders and the shared Mapping.

use std::fs;

use gemmsmith_tests::code_object::{bundle, elf};
use gemmsmith_tests::{Sandbox, files_below, folder_from};
use serde_json::{Value, json};

use crate::fixtures::{LOGIC, edited};
use crate::rules_examples::findings;
use crate::sandbox;

pub const MASTER: &str = "TensileLibrary_lazy_gfx942.dat";
pub const CHILD: &str =
    "TensileLibrary_HH_HH_Type_HH_HPA_Contraction_l_Alik_Bljk_Cijk_Dijk_gfx942.dat";
const MAPPING: &str = "TensileLiteLibrary_lazy_Mapping.dat";
const NONE: [&str; 0] = [];

/// A library with two children in `out`.
pub fn built(runtime: &str) -> Sandbox {
    let sandbox = sandbox();
    let other = edited(LOGIC, "TransposeB: false", "TransposeB: true");
    sandbox
        .write("logic/a.yaml", LOGIC)
        .write("logic/b.yaml", other);
    let line = format!("codegen logic --out out --runtime {runtime}");
    sandbox.run(&line).exits(0);
    sandbox
}

fn decoded(sandbox: &Sandbox, name: &str) -> Value {
    rmp_serde::from_slice(&sandbox.bytes(name)).unwrap()
}

fn encode(sandbox: &Sandbox, name: &str, root: &Value) {
    sandbox.write(name, rmp_serde::to_vec(root).unwrap());
}

fn rename(sandbox: &Sandbox, from: &str, to: &str) {
    fs::rename(sandbox.path(from), sandbox.path(to)).unwrap();
}

fn remove(sandbox: &Sandbox, name: &str) {
    fs::remove_file(sandbox.path(name)).unwrap();
}

/// An ELF file with the first `count` kernels of a library.
fn kernels_of(sandbox: &Sandbox, library: &str, count: usize) -> Vec<u8> {
    let root = decoded(sandbox, library);
    let solutions = root["solutions"].as_array().unwrap().iter().take(count);
    let names = solutions.map(|solution| (solution["kernelName"].as_str().unwrap(), 1));
    elf(&Vec::from_iter(names))
}

/// As [`built`], with the code objects. Gives the path of the first child and of its code object.
fn installed() -> (Sandbox, String, String) {
    let sandbox = built("rocm-7.1");
    for child in [CHILD.to_owned(), CHILD.replace("Bljk", "Bjlk")] {
        let child = format!("out/{child}");
        let image = kernels_of(&sandbox, &child, 2);
        sandbox.write(child.replace(".dat", ".co"), bundle(&[("gfx942", image)]));
    }
    assert_eq!(findings(&sandbox, "out"), NONE);
    let child = format!("out/{CHILD}");
    let code_object = child.replace(".dat", ".co");
    (sandbox, child, code_object)
}

/// `lint` finds one error of `rule`, whose message has all of `texts`.
#[track_caller]
fn assert_one_error(sandbox: &Sandbox, arguments: &str, rule: &str, texts: &[&str]) {
    let run = sandbox.run(&format!("lint --format json {arguments}"));
    let found = run.exits(1).json();
    assert_eq!(found.as_array().unwrap().len(), 1, "{found:#}");
    assert_eq!(found[0]["rule"], rule, "{found:#}");
    let message = found[0]["message"].as_str().unwrap();
    assert!(texts.iter().all(|text| message.contains(text)), "{message}");
}

#[test]
fn a_kernel_must_be_in_its_code_object_whichever_file_is_named() {
    let (sandbox, child, code_object) = installed();
    sandbox.write(&code_object, kernels_of(&sandbox, &child, 1));
    let absent = &decoded(&sandbox, &child)["solutions"][1]["kernelName"];
    let texts = [
        ".solutions[1].kernelName",
        absent.as_str().unwrap(),
        "hipblasLtMatmul returns status 6",
    ];
    for named in ["out", &child, &code_object, &format!("out/{MASTER}")] {
        assert_one_error(&sandbox, named, "dat-code-object", &texts);
    }
    assert_eq!(findings(&sandbox, "out --ignore dat-code-object"), NONE);
}

#[test]
fn a_code_object_must_be_there_whole_and_for_its_chip() {
    let (sandbox, child, code_object) = installed();
    let image = kernels_of(&sandbox, &child, 2);
    sandbox.write(&code_object, bundle(&[("gfx90a", image.clone())]));
    assert_one_error(&sandbox, "out", "dat-code-object", &["no code for gfx942"]);
    sandbox.write(&code_object, &image[..200]);
    for named in ["out", &code_object] {
        assert_one_error(&sandbox, named, "dat-code-object", &["cannot be read"]);
    }
    remove(&sandbox, &code_object);
    assert_one_error(&sandbox, "out", "dat-code-object", &["is missing"]);

    sandbox.write(code_object.replace(".co", "-xnack-.co"), image);
    assert_eq!(findings(&sandbox, "out"), NONE);
    sandbox.write(code_object.replace(".co", "-xnack+.co"), elf(&[]));
    assert_one_error(
        &sandbox,
        "out",
        "dat-code-object",
        &["-xnack+.co lacks", "1 more"],
    );
}

#[test]
fn helper_kernels_and_other_operations_need_their_code_objects() {
    let (sandbox, child, _) = installed();
    let mut root = decoded(&sandbox, &child);
    root["solutions"][1]["sizeMapping"]["globalSplitU"] = json!(4);
    encode(&sandbox, &child, &root);
    let helpers = "Kernels.so-000-gfx942.hsaco";
    assert_one_error(&sandbox, "out", "dat-code-object", &[helpers]);
    sandbox.write(format!("out/{helpers}"), elf(&[]));

    let list = |file| json!({ "AMax": { "S": [{ "func_name": "amax", "co_path": file }] } });
    let operations =
        json!({ "gfx942": list("extop_gfx942.co"), "gfx90a": list("extop_gfx90a.co") });
    encode(&sandbox, "out/hipblasltExtOpLibrary.dat", &operations);
    sandbox.write("out/extop_gfx942.co", elf(&[("softmax", 1)]));
    assert_one_error(
        &sandbox,
        "out",
        "dat-code-object",
        &["lacks the kernel \"amax\""],
    );
    sandbox.write("out/extop_gfx942.co", elf(&[("amax", 1)]));
    assert_eq!(findings(&sandbox, "out"), NONE);
}

#[test]
fn one_chip_s_files_need_the_shared_mapping_but_not_the_other_chips() {
    let sandbox = built("rocm-7.1");
    sandbox.write("logic/c.yaml", LOGIC.replace("gfx942", "gfx90a"));
    sandbox
        .run("codegen logic --out out --runtime rocm-7.1")
        .exits(0);
    for path in files_below(&sandbox.path("out")) {
        if path.to_string_lossy().ends_with("gfx90a.dat") {
            fs::remove_file(path).unwrap();
        }
    }
    assert_eq!(findings(&sandbox, "out"), NONE);
    let own = MAPPING.replace("lazy", "lazy_gfx942");
    rename(&sandbox, &format!("out/{MAPPING}"), &format!("out/{own}"));
    let texts = [MAPPING, "every look-up by index fails"];
    assert_one_error(&sandbox, &format!("out/{MASTER}"), "dat-mapping", &texts);
}

#[test]
fn a_file_that_tells_no_format_gets_the_consequence_of_its_neighbours() {
    for (name, consequence) in [
        (CHILD, "crashes with a segmentation fault"),
        (MASTER, "status 3"),
        (MAPPING, "every look-up by index fails"),
    ] {
        let sandbox = built("rocm-7.1");
        sandbox.write(format!("out/{name}"), b"\x82");
        assert_one_error(&sandbox, "out", "dat-unreadable", &[consequence]);
    }
}

#[test]
fn a_master_must_have_the_name_that_is_tried() {
    let sandbox = built("rocm-7.1");
    let master = format!("out/{MASTER}");
    let bytes = sandbox.bytes(&master);
    for name in [
        "TensileLibrary_gfx942.dat",
        "TensileLibrary.dat",
        "TensileLibrary_lazy_gfx942-xnack-.dat",
    ] {
        let name = format!("out/{name}");
        sandbox.write(&name, &bytes);
        assert_eq!(findings(&sandbox, "out"), ["warning dat-misplaced"]);
        remove(&sandbox, &master);
        assert_one_error(&sandbox, "out", "dat-misplaced", &[MASTER, "status 3"]);
        rename(&sandbox, &name, &master);
    }
    sandbox.write(master.replace("gfx942", "gfx950"), &bytes);
    assert_one_error(
        &sandbox,
        "out",
        "dat-misplaced",
        &["named for gfx950, but asks for gfx942"],
    );
}

#[test]
fn lazy_files_need_a_master_that_names_them() {
    let sandbox = built("rocm-7.1");
    let child = format!("out/{CHILD}");
    sandbox.write(child.replace("HPA", "Old"), sandbox.bytes(&child));
    assert_eq!(findings(&sandbox, "out"), ["warning dat-misplaced"]);
    remove(&sandbox, &format!("out/{MASTER}"));
    assert_one_error(&sandbox, "out", "dat-misplaced", &[MASTER, "status 3"]);
    assert_eq!(findings(&sandbox, &child), NONE);
}

#[test]
fn a_subfolder_is_only_found_in_the_runtime_s_own_installation() {
    let sandbox = built("rocm-7.1");
    for folder in ["mine", "hipblaslt/library"] {
        sandbox.copy_in(&sandbox.path("out"), &format!("{folder}/gfx942"));
    }
    assert_one_error(
        &sandbox,
        "mine --runtime rocm-7.1",
        "dat-misplaced",
        &["status 3"],
    );
    assert_eq!(findings(&sandbox, "mine"), ["warning dat-misplaced"]);
    for found in ["mine/gfx942", "hipblaslt/library"] {
        assert_eq!(
            findings(&sandbox, &format!("{found} --runtime rocm-7.1")),
            NONE
        );
    }
}

#[test]
fn a_compressed_file_is_not_tried() {
    let sandbox = built("2026");
    let master = format!("out/gfx942/{MASTER}");
    let line = format!("{master}.zlib --runtime rocm-7.1 --select dat-unreadable");
    assert_one_error(
        &sandbox,
        &line,
        "dat-unreadable",
        &["no compressed files", "status 3"],
    );
}

/// Two chips of rocBLAS that share a child of source kernels, in `out`.
fn with_fallback() -> Sandbox {
    const STEM: &str = "out/TensileLibrary_Type_SS_fallback";
    let sandbox = sandbox();
    let types = json!({ "type": "TypesEqual", "value": ["Float", "Float", "Float", "Float"] });
    let tree =
        |leaf| json!({ "type": "Problem", "rows": [{ "predicate": types, "library": leaf }] });
    let solution = json!({
        "name": "plain", "index": 0, "debugKernel": false,
        "problemType": {
            "operationIdentifier": "Contraction_l_Ailk_Bljk_Cijk_Dijk", "aType": "Float", "bType": "Float",
            "cType": "Float", "dType": "Float", "useBeta": true, "highPrecisionAccumulate": false,
        },
        "hardwarePredicate": { "type": "TruePred" }, "problemPredicate": types,
        "taskPredicate": { "type": "TruePred" },
        "sizeMapping": {
            "workGroup": [8, 8, 1], "macroTile": [32, 32, 1], "threadTile": [4, 4], "depthU": 8,
            "staggerU": 0, "globalSplitU": 1, "staggerStrideShift": 0, "workGroupMapping": 1,
            "persistentKernel": 0, "persistentKernelAlongBatch": false, "sourceKernel": true,
            "globalAccumulation": 0, "workspaceSizePerElemC": 0,
        },
    });
    let child = json!({ "solutions": [solution], "library": tree(json!({ "type": "Single", "index": 0 })) });
    encode(&sandbox, &format!("{STEM}.dat"), &child);
    let leaf = json!({ "type": "Placeholder", "value": STEM.strip_prefix("out/") });
    let master = json!({ "solutions": [], "library": tree(leaf) });
    for (chip, mode) in [("gfx906", ""), ("gfx90a", "-xnack-")] {
        encode(
            &sandbox,
            &format!("out/TensileLibrary_lazy_{chip}.dat"),
            &master,
        );
        sandbox.write(format!("{STEM}_{chip}{mode}.hsaco"), elf(&[("plain", 1)]));
    }
    assert_eq!(findings(&sandbox, "out"), NONE);
    sandbox
}

#[test]
fn a_shared_child_needs_a_code_object_for_each_master() {
    let sandbox = with_fallback();
    remove(&sandbox, "out/TensileLibrary_Type_SS_fallback_gfx906.hsaco");
    let texts = ["fallback_gfx906.hsaco", "rocblas_status_internal_error"];
    assert_one_error(&sandbox, "out", "dat-code-object", &texts);
    remove(&sandbox, "out/TensileLibrary_lazy_gfx906.dat");
    assert_eq!(findings(&sandbox, "out"), NONE);
}

#[test]
fn rocblas_tries_other_names_and_a_subfolder_and_aborts_without_a_master() {
    let sandbox = with_fallback();
    rename(
        &sandbox,
        "out/TensileLibrary_lazy_gfx906.dat",
        "out/TensileLibrary_gfx906.dat",
    );
    assert_eq!(findings(&sandbox, "out"), NONE);
    fs::create_dir(sandbox.path("out/gfx906")).unwrap();
    assert_one_error(
        &sandbox,
        "out",
        "dat-misplaced",
        &["hides this master", "aborts"],
    );
    sandbox.write("out/TensileLibrary_gfx906.dat", b"\x82");
    assert_one_error(&sandbox, "out", "dat-unreadable", &["aborts"]);
}

#[test]
fn the_installed_libraries_of_one_chip_have_no_findings() {
    for (variable, chip) in [
        ("GEMMSMITH_TEST_HIPBLASLT", "gfx1100"),
        ("GEMMSMITH_TEST_ROCBLAS", "gfx1010"),
    ] {
        if let Some(folder) = folder_from(variable) {
            let master = folder.join(MASTER.replace("gfx942", chip));
            assert_eq!(findings(&sandbox(), master.to_str().unwrap()), NONE);
        }
    }
}

#[test]
fn a_lazy_file_is_held_to_the_format_of_its_master_and_siblings() {
    let (sandbox, older) = (built("rocm-7.1"), built("rocm-6.4"));
    let child = format!("out/{CHILD}");
    let add_newer_predicate = |child: &str| {
        let mut root = decoded(&sandbox, child);
        let predicates = &mut root["solutions"][0]["problemPredicate"]["value"];
        let newer = json!({ "type": "MXBlockA", "value": 0 });
        predicates.as_array_mut().unwrap().push(newer);
        encode(&sandbox, child, &root);
    };
    add_newer_predicate(&child);
    let texts = ["MXBlockA", "for rocm-7.1", "segmentation fault"];
    for named in ["out", &child, &format!("out/{MASTER}")] {
        assert_one_error(&sandbox, named, "dat-schema", &texts);
    }
    // What all of them have is the mark of a release between two formats.
    add_newer_predicate(&child.replace("Bljk", "Bjlk"));
    for named in ["out", &child] {
        assert_eq!(findings(&sandbox, named), NONE);
    }

    let sandbox = built("rocm-7.1");
    sandbox.write(&child, older.bytes(&child));
    sandbox.run("lint out").exits(1).says("CUOccupancy");
}
