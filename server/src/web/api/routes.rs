//! The API's routes. Its OpenAPI document is made from the same declarations.

use utoipa::openapi::{
    ComponentsBuilder, Info, OpenApi, OpenApiBuilder,
    security::{Http, HttpAuthScheme, SecurityRequirement, SecurityScheme},
};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{campaigns, comparisons, filings, findings, fleet, overview, tables, triage};
use crate::web::guard::RoutesByRole;

pub(in crate::web) fn routes() -> (RoutesByRole, OpenApi) {
    let reading = OpenApiRouter::new()
        .routes(routes!(findings::list_findings))
        .routes(routes!(findings::get_finding))
        .routes(routes!(findings::get_evidence))
        .routes(routes!(filings::get_filing))
        .routes(routes!(filings::list_filings))
        .routes(routes!(overview::get_overview))
        .routes(routes!(tables::list_notes))
        .routes(routes!(tables::get_table))
        .routes(routes!(campaigns::list_campaigns))
        .routes(routes!(campaigns::list_statistics))
        .routes(routes!(fleet::list_workers))
        .routes(routes!(fleet::list_jobs))
        .routes(routes!(comparisons::list_comparisons))
        .routes(routes!(comparisons::get_comparison));
    let triaging = OpenApiRouter::new()
        .routes(routes!(findings::retest_finding))
        .routes(routes!(triage::change_findings))
        .routes(routes!(triage::undo_events))
        .routes(routes!(filings::approve_filing))
        .routes(routes!(filings::withdraw_filing));
    let operating = OpenApiRouter::new()
        .routes(routes!(campaigns::create_campaign))
        .routes(routes!(campaigns::change_campaign))
        .routes(routes!(campaigns::delete_campaign))
        .routes(routes!(fleet::retry_job))
        .routes(routes!(fleet::cancel_job))
        .routes(routes!(tables::measure_table))
        .routes(routes!(comparisons::start_comparison));

    let bearer = ComponentsBuilder::new()
        .security_scheme("token", SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer)));
    let mut document = OpenApiBuilder::new()
        .info(Info::new("Canonball", "1"))
        .components(Some(bearer.build()))
        .security(Some([SecurityRequirement::new("token", [""; 0])]))
        .build();
    let [reading, triaging, operating] = [reading, triaging, operating].map(|routes| {
        let (router, part) = routes.split_for_parts();
        document.merge(part);
        router
    });
    (RoutesByRole { reading, triaging, operating }, document)
}
