"""Requests that are wrong, as the bytes that go on the wire."""

import hashlib

import grpc

from ccsdk.remote.wire import LIMITS, SERVICE
from ccsdk.v1 import calligraphy_pb2 as pb


def malformed_requests(random, picture):
    """Endless (method, bytes): noise, valid requests with bytes changed, and fields out of range."""

    def number():
        return random.choice([0, 1, 15, 16, 64, 4097, 2**31, 2**32 - 1])

    def text():
        return "".join(random.choice("永A \n\0😀\u200b/.\\%{") for _ in range(random.choice([0, 1, 3])))

    def changed(data):
        data = bytearray(data[: random.choice([len(data), random.randrange(len(data) + 1)])])
        for _ in range(random.randrange(4) if data else 0):
            data[random.randrange(min(len(data), random.choice([60, 10**6])))] = random.randrange(256)
        return bytes(data)

    def writing():
        style = random.choice([None, "", "/etc/passwd", "../x.ccstyle", "x" * 50_000, text()])
        long = "永" * (LIMITS.characters + 1)
        return pb.GenerateRequest(
            text=random.choice([text(), text(), long]), style=style, size=number(), encoding=random.randrange(5)
        )

    def laid_out():
        names = ["", "scroll", "couplet", "practice", "columns", "mi", "A4", "1x1", "transparent", "#12", text()]
        values = {
            bytes: [b"", b"GIF89a", b"/etc/passwd"],
            float: [0, -1, 0.5, 1e300, float("nan")],
            int: [0, 1, 3, 2**32 - 1],
            str: names,
            bool: [False],
        }
        options = {
            field.name: random.choice(values[type(getattr(pb.Layout(), field.name))])
            for field in random.sample(list(pb.Layout.DESCRIPTOR.fields), 2)
        }
        junk = random.randbytes(random.choice([0, 40]))
        file = random.choice([None, None, None, pb.StyleFile(sha256=hashlib.sha256(junk).hexdigest(), content=junk)])
        return pb.GenerateRequest(text=text(), size=16, layout=pb.Layout(**options), style_file=file)

    def any_picture():
        pixels = pb.Pixels(
            width=number(), height=number(), channels=random.randrange(6), data=random.randbytes(number() % 300)
        )
        files = [b"/etc/passwd", random.randbytes(30), changed(picture)]
        return random.choice([pb.Picture(), pb.Picture(pixels=pixels), *(pb.Picture(file=file) for file in files)])

    makers = {
        "Generate": writing,
        "Write": lambda: pb.WriteRequest(writing=laid_out(), format=random.choice(["", "pdf", "svg", "gif", "../x"])),
        "MakeFont": lambda: pb.FontRequest(
            chars=text() + "😀", charset=random.choice([None, text()]), family=text(), format=random.choice(["", "ttf"])
        ),
        "StreamGlyphs": lambda: pb.StreamGlyphsRequest(writing=writing(), skip=number()),
        "Recognize": lambda: pb.RecognizeRequest(
            pictures=[any_picture() for _ in range(random.randrange(4))],
            top_k=random.choice([None, number()]),
            form=random.randrange(5),
        ),
        "ReadPage": lambda: pb.ReadPageRequest(
            picture=any_picture(), direction=random.randrange(6), top_k=random.choice([None, number()])
        ),
        "ToPrint": lambda: pb.ToPrintRequest(picture=any_picture(), size=number()),
    }
    while True:
        method = random.choice(list(makers))
        request = makers[method]().SerializeToString()
        if random.random() < 0.2:
            yield random.choice(SERVICE.methods).name, random.randbytes(random.randrange(1, 40))
        else:
            yield method, random.choice([request, request, changed(request)])


def outcome(channel, method, request):
    """The status's name, and its message."""
    try:
        list(channel.unary_stream(f"/{SERVICE.full_name}/{method}")(request, timeout=30))
    except grpc.RpcError as error:
        return error.code().name, error.details()
    return "OK", ""
