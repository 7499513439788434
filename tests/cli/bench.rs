//! `bench`.

use crate::sandbox::Sandbox;

#[test]
fn the_signature_is_that_of_every_other_machine() {
    let report = Sandbox::new().run("bench --json --threads 3").json().remove(0);
    assert_eq!(report["signature"], "3f956be45b3bfefc");
    assert_eq!(report["threads"], 3);
    assert!(report["boards"][2]["phase_seconds"]["leaves"].as_f64().unwrap() > 0.0, "{report}");
}
