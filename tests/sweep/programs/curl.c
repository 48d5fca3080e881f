#include <curl/curl.h>
#include <curl/mprintf.h>

/* No transfer: its calls would depend on the clock. */
int main(void)
{
    char *text;
    CURLU *url = curl_url();
    if (curl_url_set(url, CURLUPART_URL, "file:///a/b/../c", 0) ||
        curl_url_set(url, CURLUPART_QUERY, "q=1 2", CURLU_URLENCODE) ||
        curl_url_get(url, CURLUPART_URL, &text, 0))
        return 1;
    CURL *easy = curl_easy_init();
    int refusal = curl_easy_setopt(easy, CURLOPT_TIMEOUT, -1L);
    curl_mprintf("%s %.1f %s\n", text, 2.5, curl_easy_strerror(refusal));
    curl_easy_cleanup(easy);
    curl_url_cleanup(url);
}
