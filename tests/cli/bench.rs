//! `bench`.

use crate::support::Home;

#[tokio::test]
async fn the_signatures_are_those_of_every_other_machine() {
    let report = Home::new().run("bench --json --threads 3").await.json().remove(0);
    assert_eq!(report["signature"], "3f956be45b3bfefc");
    assert_eq!(report["threads"], 3);
    assert!(report["boards"][2]["phase_seconds"]["leaves"].as_f64().unwrap() > 0.0, "{report}");
    let colours = &report["colours"];
    assert_eq!(colours["signature"], "c12285b80543f3e0");
    assert!(colours["boards"][2]["phase_seconds"]["endings"].as_f64().unwrap() > 0.0, "{report}");
}
