/* Writes images of one byte for each pixel as uncompressed PNG files, up to 32,768 pixels a side. */
#ifndef EXAMPLES_PNG_H
#define EXAMPLES_PNG_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* A PNG is a series of chunks, each with a checksum. Its pixels are a zlib stream, which has another. */
typedef struct png {
    FILE *file;
    uint32_t crc, adler_low, adler_high;
} png;

static inline void put_byte(png *out, uint32_t value)
{
    fputc((int)(value & 255), out->file);
    out->crc ^= value & 255;
    for (int bit = 0; bit < 8; bit++)
        out->crc = out->crc >> 1 ^ (out->crc & 1 ? 0xEDB88320 : 0);
}

static inline void put_bytes(png *out, const char *bytes, int count)
{
    for (int i = 0; i < count; i++)
        put_byte(out, (uint8_t)bytes[i]);
}

static inline void put_word(png *out, uint32_t value)
{
    for (int shift = 24; shift >= 0; shift -= 8)
        put_byte(out, value >> shift);
}

static inline void begin_chunk(png *out, const char *kind, uint32_t bytes)
{
    put_word(out, bytes);
    out->crc = UINT32_MAX;
    put_bytes(out, kind, 4);
}

static inline void end_chunk(png *out)
{
    put_word(out, ~out->crc);
}

/* Gives the red, green and blue of a pixel's value. */
typedef void png_palette(uint32_t value, uint32_t rgb[3]);

static inline void put_palette(png *out, png_palette *palette)
{
    begin_chunk(out, "PLTE", 3 * 256);
    for (uint32_t value = 0; value < 256; value++) {
        uint32_t rgb[] = {value, value, value};
        if (palette)
            palette(value, rgb);
        for (int i = 0; i < 3; i++)
            put_byte(out, rgb[i]);
    }
    end_chunk(out);
}

/* Each row is one stored block of deflate: a filter byte of 0, then the pixels. */
static inline void put_row(png *out, const uint8_t *row, uint32_t width, bool last)
{
    const uint32_t length = width + 1, header[] = {last, length, length >> 8, ~length, ~length >> 8};
    for (int i = 0; i < 5; i++)
        put_byte(out, header[i]);
    for (uint32_t i = 0; i < length; i++) {
        uint8_t value = i ? row[i - 1] : 0;
        put_byte(out, value);
        out->adler_low = (out->adler_low + value) % 65521;
        out->adler_high = (out->adler_high + out->adler_low) % 65521;
    }
}

/* Without a palette the image is grey. A failure is reported on stderr. */
static inline bool write_png(const char *path, const uint8_t *pixels, uint32_t width, uint32_t height,
                             png_palette *palette)
{
    png out = {.file = fopen(path, "wb"), .adler_low = 1};
    if (!out.file)
        return perror(path), false;
    put_bytes(&out, "\211PNG\r\n\032\n", 8);
    begin_chunk(&out, "IHDR", 13);
    put_word(&out, width);
    put_word(&out, height);
    put_bytes(&out, "\10\3\0\0\0", 5); /* 8 bits that index a palette */
    end_chunk(&out);
    put_palette(&out, palette);
    begin_chunk(&out, "IDAT", 2 + height * (5 + 1 + width) + 4);
    put_bytes(&out, "\170\1", 2);
    for (uint32_t y = 0; y < height; y++)
        put_row(&out, pixels + (size_t)y * width, width, y == height - 1);
    put_word(&out, out.adler_high << 16 | out.adler_low);
    end_chunk(&out);
    begin_chunk(&out, "IEND", 0);
    end_chunk(&out);
    bool written = !ferror(out.file);
    return (fclose(out.file) == 0 && written) || (perror(path), false);
}

#endif
