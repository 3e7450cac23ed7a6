//! What Prometheus reads. Counters are this server's own, and gauges are the whole service's.

use prometheus_client::{
    encoding::text::encode,
    metrics::{
        counter::Counter,
        family::Family,
        gauge::Gauge,
        histogram::{Histogram, exponential_buckets},
    },
    registry::{Metric, Registry},
};

type Labels<const N: usize> = [(&'static str, String); N];

pub(crate) struct Metrics {
    registry: Registry,
    pub(crate) requests: Family<Labels<2>, Counter>,
    pub(crate) request_seconds: Histogram,
    pub(crate) programs: Counter,
    pub(crate) divergences: Family<Labels<1>, Counter>,
    pub(crate) findings: Gauge,
    pub(crate) open_jobs: Gauge,
    pub(crate) parked_jobs: Gauge,
    pub(crate) workers: Gauge,
    pub(crate) unhealthy_workers: Gauge,
}

fn add<M: Metric + Clone + Default>(registry: &mut Registry, name: &str, help: &str) -> M {
    let metric = M::default();
    registry.register(name, help, metric.clone());
    metric
}

impl Metrics {
    pub(crate) fn new() -> Self {
        let mut registry = Registry::with_prefix("canonball");
        let request_seconds = Histogram::new(exponential_buckets(0.001, 4.0, 8));
        registry.register("request_seconds", "How long requests took", request_seconds.clone());
        let to = &mut registry;
        Self {
            requests: add(to, "requests", "Requests, by route and status"),
            programs: add(to, "programs", "Programs that workers have reported"),
            divergences: add(
                to,
                "divergences",
                "Divergences, as reduced, queued, counted or rejected",
            ),
            findings: add(to, "findings", "Findings"),
            open_jobs: add(to, "open_jobs", "Waiting and running jobs, up to the backlog limit"),
            parked_jobs: add(to, "parked_jobs", "Jobs that kept failing"),
            workers: add(to, "workers", "Workers that are present"),
            unhealthy_workers: add(to, "unhealthy_workers", "Workers that need an operator"),
            request_seconds,
            registry,
        }
    }

    pub(crate) fn text(&self) -> String {
        let mut text = String::new();
        encode(&mut text, &self.registry).expect("a string takes every write");
        text
    }
}
