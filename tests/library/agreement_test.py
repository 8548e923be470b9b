#!/usr/bin/env python3
"""Hashes, gzip, time zones and normal forms agree with other programs'."""

import os
import random
import subprocess
import unicodedata
import unittest
import zlib

from scripting import FLOWWING, Outcome, ScriptTest

SIZES = [0, 1, 55, 56, 64, 65, 1000, 65536, 300_001]
# Half-hour changes, negative summer time, a skipped day, and changes at midnight.
ZONES = ["America/New_York", "Europe/Dublin", "Australia/Lord_Howe", "Pacific/Apia",
         "America/Sao_Paulo", "Asia/Kathmandu", "Africa/Casablanca"]


def output_of(*command: str, stdin: bytes = b"", **env: str) -> bytes:
    return subprocess.check_output(command, input=stdin, env=os.environ | env)


class Agreement(ScriptTest):
    def lines(self, source: str, *arguments: str) -> list[str]:
        modules = ["crypto", "file", "gzip", "sys", "text", "time"]
        self.write("script.fw", "".join(f"bring {name}\n" for name in modules) + source)
        outcome = self.finish(self.start(FLOWWING, "run", "script.fw", *arguments))
        self.assertEqual(outcome, Outcome(0, outcome.output))
        return outcome.output.splitlines()

    def samples(self) -> dict[str, bytes]:
        chance = random.Random(1)
        samples = {str(size): bytes(chance.choices(b"\0\n\xffabc", k=size)) for size in SIZES}
        for name, data in samples.items():
            (self.folder / name).write_bytes(data)
        return samples

    def test_hashes_with_openssl(self) -> None:
        samples = self.samples()
        expected = []
        for data in samples.values():
            key = data[:100] + b"k"
            hmac = ["-sha256", "-mac", "hmac", "-macopt", f"hexkey:{key.hex()}"]
            for options in [["-sha256"], ["-sha512"], ["-sha1"], ["-md5"], hmac, ["-sha1"]]:
                expected.append(output_of("openssl", "dgst", "-binary", *options, stdin=data).hex())
            expected.append(str(zlib.crc32(data)))
        self.assertEqual(self.lines("""
            for var path in sys::args() {
              var data := file::readText(path)
              var key := text::slice(data, 0, 100) + "k"
              for var digest in [crypto::sha256(data), crypto::sha512(data), crypto::sha1(data),
                  crypto::md5(data), crypto::hmacSha256(key, data),
                  crypto::hashFile(path, "sha1")] {
                println(text::toHex(digest))
              }
              println(crypto::crc32(data))
            }""", *samples), expected)

    def test_gzip_both_ways(self) -> None:
        samples = self.samples()
        output_of("gzip", "--keep", *(str(self.folder / name) for name in samples))
        self.assertEqual(self.lines("""
            for var path in sys::args() {
              var data := file::readText(path)
              var piece, _ := gzip::open(path + ".gz").read(1000000)
              println(gzip::decompress(file::readText(path + ".gz")) == data && piece == data)
              file::writeText(path + ".ours", gzip::compress(data) + gzip::compress(data, 1))
            }""", *samples), ["true"] * len(samples))
        for name, data in samples.items():
            ours = (self.folder / f"{name}.ours").read_bytes()
            self.assertEqual(output_of("gzip", "--decompress", stdin=ours), data * 2)

    def test_zones_with_date_across_changes_of_the_clocks(self) -> None:
        pattern = "%F %T %z %Z %a"
        for zone in ZONES:
            listing = output_of("zdump", "-V", "-c", "1980,2045", zone).decode().splitlines()
            edges = "".join(line.removeprefix(zone).split(" = ")[0] + "\n" for line in listing)
            seconds = output_of("date", "-f", "-", "+%s", stdin=edges.encode()).decode().split()
            self.assertGreater(len(seconds), 1)
            moments = "".join(f"@{second}\n" for second in seconds).encode()
            shown = output_of("date", "-f", "-", f"+{pattern}", stdin=moments, TZ=zone, LC_ALL="C")
            self.assertEqual(self.lines(f"""
                var zone := time::zone("{zone}")
                for var second in sys::args() {{
                  var moment := Int64(second) * 1000
                  println(time::format(moment, "{pattern}", zone))
                  var at := time::toDate(moment, zone)
                  var first := time::fromDate(at.year, at.month, at.day, at.hour, at.minute,
                                              at.second, zone)
                  var clock := time::format(moment, "%F %T", zone)
                  if first > moment || time::format(first, "%F %T", zone) != clock ||
                      time::parse(clock, "%F %T", zone) != first {{ println("misread") }}
                }}""", *seconds), shown.decode().splitlines())

    def test_the_local_zone_follows_tz_or_fails(self) -> None:
        self.assertEqual(self.lines("""
            for var name in [":Asia/Tokyo", "", "Nowhere"] {
              sys::setEnv("TZ", name)
              var zone, result := time::zone("local")
              println(result.isOk() ? String(zone.offset(0)) : result.details)
            }"""), ["540", "0", 'set TZ to a name such as "Europe/Paris"'])

    def test_normal_forms_with_python(self) -> None:
        chance = random.Random(2)
        letters = "aeA <=\u0301\u0323\u0338\u00e9\u212b\ufb01\u1112\u1161\u11ab\ud55c\uff76\uff9e"
        texts = ["".join(chance.choices(letters, k=chance.randint(1, 12))) for _ in range(500)]
        self.assertEqual(self.lines("""
            for var s in sys::args() {
              for var form in ["NFC", "NFD", "NFKC", "NFKD"] { println(text::normalize(s, form)) }
            }""", *texts), [unicodedata.normalize(form, text) for text in texts
                            for form in ("NFC", "NFD", "NFKC", "NFKD")])


if __name__ == "__main__":
    unittest.main()
