static void require(int status, const char *call) {
    if (status == 0) return;
    fprintf(stderr, "%s fails with %d\n", call, status);
    exit(125);
}
#define DO(...) require(__VA_ARGS__, #__VA_ARGS__)

/* Names the device and its driver, which must have the version in DRIVER_VERSION if that is set. */
static void announce(const char *device, const char *driver) {
    const char *version = getenv("DRIVER_VERSION");
    fprintf(stderr, "%s, %s\n", device, driver);
    if (!version || strstr(driver, version)) return;
    fprintf(stderr, "the driver that showed this is %s; set DEVICE or VK_ICD_FILENAMES to try another\n", version);
    exit(125);
}
