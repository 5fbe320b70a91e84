"""What the file leaves out about its brushes: their shape and shading, and how pressure sets their width."""

from typing import NamedTuple

# These numbers are saved in users' files. 0, which a newly drawn stroke gets, is a lit ribbon.
RIBBON, TUBE, HULL = range(3)
LIT, UNLIT, GLOW = range(3)


class Brush(NamedTuple):
    shape: int = RIBBON
    shading: int = LIT
    thinnest: float = 0.1  # The share of the width that is left at no pressure.
    is_pinched: bool = False  # Starts from no pressure, and follows it twice as fast.
    width: float = 1.0
    taper: float = 0.0  # 1 - t^taper scales the width from start to end; 0 is no taper.


_PAINT, _EVEN, _GLOWING = Brush(thinnest=0.2), Brush(thinnest=1), Brush(shading=GLOW)
# A brush that sprays particles has no surface, and a band of its size would hide the rest.
_SPRAY = Brush(shading=GLOW, width=0.1)

# By GUID. A name that comes twice has a single-sided twin. Any other brush is a plain, lit ribbon.
BRUSHES = {
    "f5c336cf-5108-4b40-ade9-c687504385ab": _PAINT,  # Ink
    "c0012095-3ffd-4040-8ee1-fc180d346eaa": _PAINT,  # Ink
    "f72ec0e7-a844-4e38-82e3-140c44772699": _PAINT,  # Oil Paint
    "c515dad7-4393-4681-81ad-162ef052241b": _PAINT,  # Oil Paint
    "75b32cf0-fdd6-4d89-a64b-e2a00b247b0f": _PAINT,  # Thick Paint
    "fdf0326a-c0d1-4fed-b101-9db0ff6d071f": _PAINT,  # Thick Paint
    "f1114e2e-eb8d-4fde-915a-6e653b54e9f5": _PAINT,  # Paper
    "759f1ebd-20cd-4720-8d41-234e0da63716": _PAINT,  # Paper
    "2d35bcf0-e4d8-452c-97b1-3311be063130": _EVEN,  # Flat
    "280c0a7a-aad8-416c-a7d2-df63d129ca70": _EVEN,  # Flat
    "b468c1fb-f254-41ed-8ec9-57030bc5660c": _EVEN,  # Tapered Flat
    "c8ccb53d-ae13-45ef-8afb-b730d81394eb": _EVEN,  # Tapered Flat
    "d0262945-853c-4481-9cbd-88586bed93cb": _EVEN,  # Duct Tape
    "3ca16e2f-bdcd-4da2-8631-dcef342f40f1": _EVEN,  # Duct Tape
    "0d3889f3-3ede-470c-8af4-f44813306126": Brush(is_pinched=True),  # Pinched Flat
    "429ed64a-4e97-4466-84d3-145a861ef684": Brush(shading=UNLIT),  # Marker
    "d90c6ad8-af0f-4b54-b422-e0f92abe1b3c": Brush(shading=UNLIT, thinnest=0),  # Tapered Marker
    "0d3889f3-3ede-470c-8af4-de4813306126": Brush(RIBBON, UNLIT, 0, is_pinched=True),  # Pinched Marker
    "700f3aa8-9a7c-2384-8b8a-ea028905dd8c": Brush(shading=UNLIT),  # Cel Vinyl
    "cf019139-d41c-4eb0-a1d0-5cf54b0a42f3": Brush(shading=GLOW, thinnest=0),  # Highlighter
    "accb32f5-4509-454f-93f8-1df3fd31df1b": _GLOWING,  # Soft Highlighter
    "2241cd32-8ba2-48a5-9ee7-2caef7e9ed62": Brush(shading=GLOW, thinnest=0.15),  # Light
    "cb92b597-94ca-4255-b017-0e3f42f12f9e": _GLOWING,  # Fire
    "ad1ad437-76e2-450d-a23a-e17f8310b960": _GLOWING,  # Rainbow
    "d229d335-c334-495a-a801-660ac8a87360": _GLOWING,  # Velvet Ink
    "6a1cf9f9-032c-45ec-9b6e-a6680bee32e9": _GLOWING,  # Hypergrid
    "10201aa3-ebc2-42d8-84b7-2e63f6eeb8ab": Brush(shading=GLOW, thinnest=1),  # Waveform
    "44bb800a-fbc3-4592-8426-94ecb05ddec3": Brush(shading=GLOW, thinnest=1),  # Streamers
    "f6e85de3-6dcc-4e7f-87fd-cee8c3d25d51": Brush(shading=GLOW, is_pinched=True),  # Electricity
    "4391385a-cf83-4396-9e33-31e4e4930b27": Brush(TUBE, UNLIT, is_pinched=True),  # Wire
    "4391385a-df73-4396-9e33-31e4e4930b27": Brush(TUBE, UNLIT, 0, is_pinched=True),  # Toon
    "2f212815-f4d3-c1a4-681a-feeaf9c6dc37": Brush(TUBE),  # Icing
    "4391aaaa-df73-4396-9e33-31e4e4930b27": Brush(TUBE, LIT, 0.5, is_pinched=True),  # Disco
    "4391aaaa-df81-4396-9e33-31e4e4930b27": Brush(TUBE, thinnest=1),  # Light Wire
    "b2ffef01-eaaa-4ab5-aa64-95a2c4f5dbc6": Brush(TUBE, GLOW, 0.25, is_pinched=True),  # Neon Pulse
    "0f0ff7b2-a677-45eb-a7d6-0cd7206f4816": Brush(TUBE, GLOW, is_pinched=True),  # Chromatic Wave
    "62fef968-e842-3224-4a0e-1fdb7cfb745c": Brush(TUBE),  # Lit Wire
    "9568870f-8594-60f4-1b20-dfbc8a5eac0e": Brush(TUBE, thinnest=1),  # Tapered Wire
    "8e58ceea-7830-49b4-aba9-6215104ab52a": Brush(TUBE, thinnest=0.25),  # Mylar Tube
    "4391ffaa-df73-4396-9e33-31e4e4930b27": Brush(TUBE, thinnest=0.5),  # Faceted Tube
    "e0abbc80-0f80-e854-4970-8924a0863dcc": Brush(TUBE),  # Petal
    "d381e0f5-3def-4a0d-8853-31e9200bcbda": Brush(TUBE, width=0.5),  # Lofted
    "cf7f0059-7aeb-53a4-2b67-c83d863a9ffa": Brush(TUBE, thinnest=1, taper=1),  # Spikes
    "1caa6d7d-f015-3f54-3a4b-8b5354d39f81": Brush(TUBE, GLOW, taper=2),  # Comet
    "faaa4d44-fcfb-4177-96be-753ac0421ba3": Brush(HULL, thinnest=1),  # Shiny Hull
    "79348357-432d-4746-8e29-0e25c112e3aa": Brush(HULL, thinnest=1),  # Matte Hull
    "355b3579-bf1d-4ff5-a200-704437fe684b": Brush(HULL, thinnest=1),  # Smooth Hull
    "a8fea537-da7c-4d4b-817f-24f074725d6d": Brush(HULL, UNLIT, thinnest=1),  # Unlit Hull
    "c8313697-2563-47fc-832e-290f4c04b901": Brush(HULL, GLOW, thinnest=1),  # Diamond Hull
    "02ffb866-7fb2-4d15-b761-1012cefb1360": _SPRAY,  # Embers
    "0eb4db27-3f82-408d-b5a1-19ebd7d5b711": _SPRAY,  # Stars
    "d902ed8b-d0d1-476c-a8de-878a79e3a34c": _SPRAY,  # Snow
    "89d104cd-d012-426b-b5b3-bbaee63ac43c": _SPRAY,  # Bubbles
    "6a1cf9f9-032c-45ec-9b1d-a6680bee30f7": _SPRAY,  # Dots
    "70d79cca-b159-4f35-990c-f02193947fe8": Brush(shading=GLOW, width=0.01),  # Smoke
}
