//! grpcurl against a server that has every guard, and the example of plain Python stubs.

use crate::credentials::{ADMIN, USER, WRONG, assert_says, guarded_server};
use crate::support::{Process, serve};

#[tokio::test]
#[ignore = "needs grpcurl and openssl"]
async fn grpcurl_gets_in_with_the_right_credentials_alone() {
    let server = guarded_server().await;
    let grpcurl = async |tls: &str, token: Option<&str>, request: &str, method: &str| {
        let mut command = server.home.program("grpcurl", &format!("-connect-timeout 3 {tls}"));
        if let Some(token) = token {
            command.args(["-H", &format!("authorization: Bearer {token}")]);
        }
        Process::run(command.args(["-d", request, &server.address, method])).await
    };
    let user = "-cacert ca.pem -cert user.pem -key user.key";
    let count = "nqueens.v1.NQueensService/Count";
    let eight = r#"{"n":8}"#;
    for (tls, token, words) in [
        (user, None, "Unauthenticated"),
        (user, Some(WRONG), "BAD_CREDENTIALS"),
        ("-cacert ca.pem", Some(USER), "needs a client certificate"),
        ("-cacert ca.pem -cert stranger.pem -key stranger.key", Some(USER), ""),
        ("-cacert other.pem -cert user.pem -key user.key", Some(USER), "unknown authority"),
        ("-plaintext", Some(USER), ""),
    ] {
        assert_says(grpcurl(tls, token, eight, count).await, false, words);
    }
    let health = "grpc.health.v1.Health/Check";
    assert_says(grpcurl("-cacert ca.pem", None, "{}", health).await, true, "\"SERVING\"");
    assert_says(grpcurl(user, Some(USER), eight, count).await, true, "\"92\"");
    let stats = "nqueens.v1.CacheService/GetCacheStats";
    assert_says(grpcurl(user, Some(USER), "{}", stats).await, true, "\"counts\": \"1\"");

    let created = grpcurl(user, Some(USER), eight, "nqueens.v1.JobService/CreateJob").await;
    let created: serde_json::Value = serde_json::from_str(&created.stdout).unwrap();
    let job = format!(r#"{{"id":{}}}"#, created["job"]["id"]);
    let delete = "nqueens.v1.JobService/DeleteJob";
    assert_says(grpcurl(user, Some(USER), &job, delete).await, false, "PermissionDenied");
    assert_says(grpcurl(user, Some(ADMIN), &job, delete).await, true, "{}");
}

#[tokio::test]
#[ignore = "needs Python with grpcio"]
async fn the_python_example_reaches_loopback_on_a_machine_with_a_proxy() {
    // A proxy that takes connections and never answers.
    let server = serve("").await;
    let proxy = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let mut command = server.home.program("python3", "");
    command.arg(format!("{}/examples/python/client.py", env!("CARGO_MANIFEST_DIR")));
    command.env("http_proxy", format!("http://{}", proxy.local_addr().unwrap()));
    command.env("PYTHONPATH", concat!(env!("CARGO_MANIFEST_DIR"), "/python"));
    command.env_remove("no_proxy").env_remove("NO_PROXY");
    assert_says(
        Process::run(command.arg(&server.address)).await,
        true,
        "count: 14200\nboard: 1 3 5 0 2 4",
    );
}
