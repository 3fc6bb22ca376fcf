//! The values of a library that come from generating its kernels.

use gemmsmith_library::read_library;
use gemmsmith_tests::Sandbox;

use crate::fixtures::{LOGIC, edited, logic_with};
use crate::sandbox;

const BUILD: &str = "codegen logic --out out --layout single --runtime rocm-7.1";

/// An installation in which the first kernel has an occupancy of 4 and a loop of 900 clocks, and
/// the second is another.
fn with_installation(layout: &str) -> Sandbox {
    let measured = logic_with("CUOccupancy: 4\n    MathClocksUnrolledLoop: 900");
    let other = edited(&measured, "DepthU: 64", "DepthU: 128");
    let sandbox = sandbox();
    sandbox
        .write("old/a.yaml", other)
        .run(&format!(
            "codegen old --out rocm --runtime rocm-7.1 --layout {layout}"
        ))
        .exits(0)
        .says("1 solution from the logic, 1 solution with safe values");
    sandbox
}

fn values(sandbox: &Sandbox) -> Vec<(i32, i32)> {
    let library = read_library(&sandbox.path("out/TensileLibrary.dat")).unwrap();
    let mappings = library.solutions.into_iter().map(|each| each.size_mapping);
    mappings
        .map(|each| {
            each.cu_occupancy
                .zip(each.math_clocks_unrolled_loop)
                .unwrap()
        })
        .collect()
}

#[test]
fn without_an_installation_the_values_are_safe() {
    let sandbox = sandbox();
    sandbox
        .write("logic/a.yaml", logic_with("CUOccupancy: -1"))
        .run(BUILD)
        .exits(0)
        .says("2 solutions with safe values. --installed DIR takes the real ones");
    assert_eq!(values(&sandbox), [(1, 0), (1, 0)]);
}

#[test]
fn a_solution_gets_the_values_of_its_kernel() {
    for layout in ["lazy", "separate", "single"] {
        let sandbox = with_installation(layout);
        // A launch setting makes another solution of the same kernel.
        sandbox
            .write("logic/a.yaml", logic_with("WorkGroupMapping: 3"))
            .run(&format!("{BUILD} --installed rocm"))
            .exits(0)
            .says("1 solution from rocm, 0 solutions from the logic, 1 solution with safe values");
        assert_eq!(values(&sandbox), [(4, 900), (1, 0)], "{layout}");
    }
}

#[test]
fn the_setting_names_the_installation_for_the_runtimes_that_need_one() {
    let sandbox = with_installation("lazy");
    sandbox
        .write("logic/a.yaml", LOGIC)
        .write("gemmsmith.toml", "installed = 'rocm'\n");
    sandbox.run(BUILD).exits(0);
    assert_eq!(values(&sandbox), [(4, 900), (1, 0)]);
    let older = "codegen logic --out older --runtime rocm-6.4";
    sandbox.run(older).exits(0);
    sandbox
        .run(&format!("{older} --installed rocm"))
        .exits(2)
        .says("--installed has nothing to give");
}

#[test]
fn an_installation_that_gives_nothing_is_reported() {
    let sandbox = with_installation("separate");
    let build = format!("{BUILD} --installed rocm");
    sandbox
        .write("logic/a.yaml", edited(LOGIC, "gfx942", "gfx90a"))
        .run(&build)
        .exits(0)
        .says("warning: no library in rocm has these values");
    sandbox
        .run(&format!("{BUILD} --installed absent"))
        .exits(2)
        .says("cannot open the folder absent");
    sandbox
        .write("rocm/TensileLibrary_gfx90a.dat", [0x82])
        .run(&build)
        .exits(2)
        .says("TensileLibrary_gfx90a.dat");
}
