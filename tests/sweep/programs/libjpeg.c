#include <stdio.h>

#include <jpeglib.h>

int main(void)
{
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct image = {.err = jpeg_std_error(&errors)};
    jpeg_create_compress(&image);
    jpeg_stdio_dest(&image, stdout);
    image.image_width = image.image_height = 4;
    image.input_components = 1;
    image.in_color_space = JCS_GRAYSCALE;
    jpeg_set_defaults(&image);
    jpeg_start_compress(&image, TRUE);
    for (int y = 0; y < 4; y++)
        jpeg_write_scanlines(&image, &(JSAMPROW){(JSAMPLE[]){0, 60 * y, 128, 255}}, 1);
    jpeg_finish_compress(&image);
    jpeg_destroy_compress(&image);
}
