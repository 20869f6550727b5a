//! The servers that stand for a shared cache, all on loopback.

use std::{
    fs,
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    sync::{Arc, Mutex},
    thread,
    time::{Duration, Instant},
};

use base64::prelude::{BASE64_STANDARD, Engine};
use rustls::{ServerConfig, ServerConnection, StreamOwned, pki_types::PrivateKeyDer};
use tempfile::TempDir;

use crate::support::repository;

pub const ACCESS_KEY: &str = "test-access-key";
pub const SECRET_KEY: &str = "test-secret-key";

fn listener() -> TcpListener {
    TcpListener::bind("127.0.0.1:0").unwrap()
}

/// SeaweedFS, with one set of static credentials. It makes a bucket at the first upload.
pub struct S3 {
    server: Child,
    pub endpoint: String,
    /// It puts these in /tmp, whatever it is told.
    sockets: [String; 4],
    _data: TempDir,
}

impl S3 {
    pub fn start() -> Self {
        let data = tempfile::tempdir().unwrap();
        let identities = serde_json::json!({ "identities": [{
            "name": "test",
            "credentials": [{ "accessKey": ACCESS_KEY, "secretKey": SECRET_KEY }],
            "actions": ["Admin", "Read", "Write", "List"],
        }] });
        fs::write(data.path().join("s3.json"), identities.to_string()).unwrap();

        let installed = Some(repository(".tools/seaweedfs/bin/weed")).filter(|weed| weed.exists());
        let mut weed = Command::new(installed.unwrap_or("weed".into()));
        weed.args(["server", "-ip=127.0.0.1", "-dir=.", "-s3", "-s3.config=s3.json", "-s3.port.iceberg=0"]);
        weed.args(["-master.telemetry=false", "-master.peers=none", "-master.volumeSizeLimitMB=16"]);
        weed.args([
            "-volume.max=16",
            "-volume.minFreeSpace=0",
            "-filer.localSocket=f.sock",
            "-s3.localSocket=s.sock",
        ]);
        let ports = ["s3", "master", "volume", "filer"].map(|part| (part, [listener(), listener()]));
        let port = |listener: &TcpListener| listener.local_addr().unwrap().port();
        for (part, [http, grpc]) in &ports {
            weed.args([format!("-{part}.port={}", port(http)), format!("-{part}.port.grpc={}", port(grpc))]);
        }
        let address = ports[0].1[0].local_addr().unwrap();
        let sockets =
            ports.map(|(part, [_, grpc])| format!("/tmp/seaweedfs-{part}-grpc-{}.sock", port(&grpc)));

        let log = data.path().join("log");
        weed.current_dir(&data).env("TMPDIR", data.path()).stdout(Stdio::null());
        let server =
            weed.stderr(fs::File::create(&log).unwrap()).spawn().expect("scripts/test installs `weed`");
        let mut s3 = Self { server, endpoint: format!("http://{address}"), sockets, _data: data };
        let started = Instant::now();
        while TcpStream::connect(address).is_err() {
            let starting = s3.server.try_wait().unwrap().is_none() && started.elapsed().as_secs() < 120;
            assert!(starting, "{}", fs::read_to_string(&log).unwrap());
            thread::sleep(Duration::from_millis(50));
        }
        s3
    }
}

impl Drop for S3 {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
        self.sockets.iter().for_each(|socket| _ = fs::remove_file(socket));
    }
}

/// An HTTP server that lasts as long as the tests do.
pub struct Http {
    pub address: String,
    /// The head of each request.
    pub requests: Arc<Mutex<Vec<String>>>,
}

impl Http {
    /// `answer` gets each request's path and connection.
    pub fn start(answer: impl Fn(&str, &mut dyn Write) + Send + Sync + 'static) -> Self {
        Self::over(|connection| connection, answer)
    }

    pub fn serving(folder: &Path) -> Self {
        Self::start(files(folder))
    }

    /// Also gives the server's certificate, which it signed itself, as PEM.
    pub fn serving_over_tls(folder: &Path) -> (Self, String) {
        let made = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
        let key = PrivateKeyDer::Pkcs8(made.signing_key.serialize_der().into());
        #[expect(deprecated, reason = "ring is the one provider that we build")]
        let config = ServerConfig::builder().with_no_client_auth();
        let config = Arc::new(config.with_single_cert(vec![made.cert.der().clone()], key).unwrap());
        let secure = move |plain| StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), plain);
        let encoded = BASE64_STANDARD.encode(made.cert.der());
        let pem = format!("-----BEGIN CERTIFICATE-----\n{encoded}\n-----END CERTIFICATE-----\n");
        (Self::over(secure, files(folder)), pem)
    }

    fn over<Stream: Read + Write + Send + 'static>(
        wrap: impl Fn(TcpStream) -> Stream + Send + 'static,
        answer: impl Fn(&str, &mut dyn Write) + Send + Sync + 'static,
    ) -> Self {
        let listener = listener();
        let address = listener.local_addr().unwrap().to_string();
        let requests = Arc::<Mutex<Vec<_>>>::default();
        let shared = Arc::new((answer, Arc::clone(&requests)));
        thread::spawn(move || {
            for mut connection in listener.incoming().flatten().map(wrap) {
                let shared = Arc::clone(&shared);
                thread::spawn(move || {
                    let lines = BufReader::new(&mut connection).lines().map_while(Result::ok);
                    let head = lines.take_while(|line| !line.is_empty()).collect::<Vec<_>>().join("\n");
                    shared.1.lock().unwrap().push(head.clone());
                    shared.0(head.split(' ').nth(1).unwrap_or_default(), &mut connection);
                });
            }
        });
        Self { address, requests }
    }
}

fn files(folder: &Path) -> impl Fn(&str, &mut dyn Write) + use<> {
    let folder = PathBuf::from(folder);
    move |path, connection| match fs::read(folder.join(path.trim_start_matches('/'))) {
        Ok(body) => reply(connection, "200 OK", &body),
        Err(_) => reply(connection, "404 Not Found", b""),
    }
}

pub fn reply(connection: &mut dyn Write, status: &str, body: &[u8]) {
    let head = format!("HTTP/1.1 {status}\r\nconnection: close\r\ncontent-length: {}\r\n\r\n", body.len());
    let _ = connection.write_all(&[head.as_bytes(), body].concat());
}
