#include <png.h>

int main(void)
{
    png_byte pixels[] = {0, 80, 160, 240}, back[12];
    png_image image = {.version = PNG_IMAGE_VERSION, .width = 2, .height = 2};
    if (!png_image_write_to_file(&image, "grey.png", 0, pixels, 0, NULL) ||
        !png_image_begin_read_from_file(&image, "grey.png"))
        return 1;
    image.format = PNG_FORMAT_RGB;
    if (!png_image_finish_read(&image, NULL, back, 0, NULL))
        return 1;
    printf("%d %d %d\n", back[3], back[7], back[11]);
    /* The library leaves this error by longjmp. */
    png_image_begin_read_from_memory(&image, back, sizeof back);
    puts(image.message);
}
