//! Brokers that want a token, a password, credentials or TLS.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use nkeys::KeyPair;
use serde_json::{Value, json};

use crate::support::Home;
use crate::support::broker::Broker;
use crate::support::problems::total;

/// A server and a worker with `flags` finish a job. A worker with any of `wrong` exits.
async fn assert_admits(broker: &Broker, flags: &str, wrong: &[&str]) {
    let server = broker.serve(&broker.home, flags).await;
    let _worker = broker.launch_worker("ada", flags);
    assert_eq!(server.finished(&server.start_job(15, false).await).await.count, total(15));
    for flags in wrong {
        assert_rejects(broker, flags).await;
    }
}

/// A worker with `flags` exits as it does for bad input, and logs no secret.
async fn assert_rejects(broker: &Broker, flags: &str) {
    let ran = broker.launch_worker("stranger", flags).finish().await;
    assert!(!ran.stderr.contains("hunter"), "a secret was logged");
    ran.says(2, "error: cannot connect to the broker");
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn a_token() {
    let broker = Broker::start_in(Home::new(), "--auth hunter2").await;
    assert_admits(&broker, "--nats-token hunter2", &["", "--nats-token hunter3"]).await;

    let server = broker.serve(&Home::new(), "").await;
    let id = server.start_job(15, false).await;
    server.watch(&id, |job| job.waiting_for.contains("authorization violation")).await;
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn a_password_in_the_url() {
    let broker = Broker::start_in(Home::new(), "--user me --pass hunter@2").await;
    let url = |password| format!("--nats nats://me:{password}@127.0.0.1:{}", broker.port);
    let right = url("hunter%402");
    let server = Home::new().serve(&format!("{right} --threads 0")).await;
    let _worker = broker.launch_worker("ada", &right);
    assert_eq!(server.finished(&server.start_job(15, false).await).await.count, total(15));
    assert_rejects(&broker, &url("hunter3")).await;
}

/// The token in which `issuer` vouches for `subject`, in the format of NATS.
fn jwt(issuer: &KeyPair, subject: &KeyPair, mut claims: Value) -> String {
    claims["version"] = 2.into();
    let iss = issuer.public_key();
    let sub = subject.public_key();
    let header = json!({"typ": "JWT", "alg": "ed25519-nkey"});
    let body =
        json!({"jti": "test", "iat": 1, "iss": iss, "sub": sub, "name": sub, "nats": claims});
    let signed = [header, body].map(|part| URL_SAFE_NO_PAD.encode(part.to_string())).join(".");
    format!("{signed}.{}", URL_SAFE_NO_PAD.encode(issuer.sign(signed.as_bytes()).unwrap()))
}

/// The text of a credentials file for a new user of `account`.
fn credentials(account: &KeyPair) -> String {
    let user = KeyPair::new_user();
    let jwt = jwt(account, &user, json!({"type": "user", "subs": -1, "data": -1, "payload": -1}));
    let block = |name, text| format!("-----BEGIN {name}-----\n{text}\n------END {name}------\n\n");
    block("NATS USER JWT", jwt) + &block("USER NKEY SEED", user.seed().unwrap())
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn a_credentials_file() {
    let home = Home::new();
    let operator = KeyPair::new_operator();
    let system = KeyPair::new_account();
    let account = KeyPair::new_account();
    let limits = json!({
        "subs": -1, "data": -1, "payload": -1, "conn": -1, "wildcards": true,
        "disk_storage": -1, "streams": -1, "consumer": -1,
    });
    let configuration = json!({
        "operator": jwt(&operator, &operator, json!({"type": "operator"})),
        "system_account": system.public_key(),
        "resolver": "MEMORY",
        "resolver_preload": {
            system.public_key(): jwt(&operator, &system, json!({"type": "account"})),
            account.public_key():
                jwt(&operator, &account, json!({"type": "account", "limits": limits})),
        },
    });
    std::fs::write(home.path("nats.conf"), format!("{configuration:#}")).unwrap();
    std::fs::write(home.path("user.creds"), credentials(&account)).unwrap();
    std::fs::write(home.path("other.creds"), credentials(&KeyPair::new_account())).unwrap();
    let broker = Broker::start_in(home, "--config nats.conf").await;
    assert_admits(&broker, "--nats-creds user.creds", &["", "--nats-creds other.creds"]).await;
}

#[tokio::test]
#[ignore = "needs nats-server and openssl"]
async fn tls_with_certificates_on_both_sides() {
    let home = Home::new();
    home.make_certificates().await;
    let flags = "--tlsverify --tlscert server.pem --tlskey server.key --tlscacert ca.pem";
    let broker = Broker::start_in(home, flags).await;
    let identity = "--nats-cert user.pem --nats-key user.key";
    let wrong = format!("--nats-ca other.pem {identity}");
    assert_admits(&broker, &format!("--nats-ca ca.pem {identity}"), &[&wrong]).await;
    let nameless = broker.launch_worker("nameless", "--nats-ca ca.pem");
    nameless.fails_to_connect().await;

    let plain = Broker::start_in(Home::new(), "").await;
    let insisting = plain.launch_worker("ada", &format!("--nats tls://127.0.0.1:{}", plain.port));
    insisting.fails_to_connect().await;
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn beyond_loopback_a_broker_needs_credentials_or_a_trusted_network() {
    let broker = Broker::start().await;
    // This address is not loopback, though it leads there.
    let url = format!("--nats nats://0.0.0.0:{}", broker.port);
    for command in ["worker", "serve --listen 127.0.0.1:0"] {
        broker.home.run(&format!("{command} {url}")).await.says(2, "--trusted-network");
    }
    for (name, flag) in [("ada", "--trusted-network"), ("bob", "--nats-token hunter2")] {
        broker.worker_with(name, &format!("{url} {flag}")).await;
    }
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn a_worker_has_more_threads_than_the_broker_gives_tasks_at_once() {
    let home = Home::new();
    home.write("nats.conf", "jetstream { limits { max_request_batch: 2 } }");
    let broker = Broker::start_in(home, "--config nats.conf").await;
    let server = broker.serve(&Home::new(), "").await;
    let _worker = broker.home.start(&format!("worker --threads 3 --nats {}", broker.url()));
    assert_eq!(server.finished(&server.start_job(15, false).await).await.count, total(15));
}
