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
        let (mut registry, request_seconds) = (
            Registry::with_prefix("canonball"),
            Histogram::new(exponential_buckets(0.001, 4.0, 8)),
        );
        registry.register("request_seconds", "How long requests took", request_seconds.clone());
        Self {
            requests: add(&mut registry, "requests", "Requests, by route and status"),
            programs: add(&mut registry, "programs", "Programs that workers have reported"),
            divergences: add(
                &mut registry,
                "divergences",
                "Divergences that were queued, counted or rejected",
            ),
            findings: add(&mut registry, "findings", "Findings"),
            open_jobs: add(
                &mut registry,
                "open_jobs",
                "Jobs that wait or run, counted up to the backlog's limit",
            ),
            parked_jobs: add(&mut registry, "parked_jobs", "Jobs that kept failing"),
            workers: add(&mut registry, "workers", "Workers that are present"),
            unhealthy_workers: add(
                &mut registry,
                "unhealthy_workers",
                "Those with a full spool or a device that is set aside",
            ),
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
