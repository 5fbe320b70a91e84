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


# A brush that sprays particles has no surface, and a band of its size would hide the rest.
_SPRAY = Brush(shading=GLOW, width=0.1)

# By GUID, with the app's own names. Any other brush is a plain, lit ribbon.
BRUSHES = {
    "7ae1f880-a517-44a0-99f9-1cab654498c6": Brush(HULL, LIT, 1),  # ConcaveHull
    "c8313697-2563-47fc-832e-290f4c04b901": Brush(HULL, GLOW, 1),  # DiamondHull
    "79348357-432d-4746-8e29-0e25c112e3aa": Brush(HULL, LIT, 1),  # MatteHull
    "cc131ff8-0d17-4677-93e0-d7cd19fea9ac": Brush(HULL, UNLIT, 1),  # PassthroughHull
    "faaa4d44-fcfb-4177-96be-753ac0421ba3": Brush(HULL, LIT, 1),  # ShinyHull
    "355b3579-bf1d-4ff5-a200-704437fe684b": Brush(HULL, LIT, 1),  # SmoothHull
    "a8fea537-da7c-4d4b-817f-24f074725d6d": Brush(HULL, UNLIT, 1),  # UnlitHull
    "700f3aa8-9a7c-2384-8b8a-ea028905dd8c": Brush(RIBBON, UNLIT, 0.5),  # CelVinyl
    "fde6e778-0f7a-e584-38d6-89d44cee59f6": Brush(RIBBON, LIT, 0),  # Charcoal
    "30cb9af6-be41-4872-8f3e-cbff63fe3db8": Brush(RIBBON, GLOW, 0.1),  # Digital
    "f4a0550c-332a-4e1a-9793-b71508f4a454": Brush(RIBBON, LIT, 1),  # DoubleFlat
    "0d3889f3-3ede-470c-8af4-f44813306126": Brush(RIBBON, LIT, 0.1, True),  # DoubleTaperedFlat
    "0d3889f3-3ede-470c-8af4-de4813306126": Brush(RIBBON, UNLIT, 0.1, True),  # DoubleTaperedMarker
    "492b36ff-b337-436a-ba5f-1e87ee86747e": Brush(RIBBON, GLOW, 0.15),  # Drafting
    "725f4c6a-6427-6524-29ab-da371924adab": Brush(RIBBON, LIT, 0.1),  # DryBrush
    "d0262945-853c-4481-9cbd-88586bed93cb": Brush(RIBBON, LIT, 1),  # DuctTape
    "84d5bbb2-6634-8434-f8a7-681b576b4664": Brush(RIBBON, LIT, 0),  # DuctTapeGeometry
    "3ca16e2f-bdcd-4da2-8631-dcef342f40f1": Brush(RIBBON, LIT, 1),  # DuctTapeSingleSided
    "f6e85de3-6dcc-4e7f-87fd-cee8c3d25d51": Brush(RIBBON, GLOW, 0.1, True),  # Electricity
    "d9cc5e99-ace1-4d12-96e0-4a7c18c99cfc": Brush(RIBBON, GLOW, 0.1),  # Fairy
    "a555b809-2017-46cb-ac26-e63173d8f45e": Brush(RIBBON, GLOW, 0.025),  # Feather
    "693339f7-6fe1-4edd-9123-9d06f8dadaee": Brush(RIBBON, LIT, 0.2),  # Felt
    "cb92b597-94ca-4255-b017-0e3f42f12f9e": Brush(RIBBON, GLOW, 0.5),  # Fire
    "53d753ef-083c-45e1-98e7-4459b4471219": Brush(RIBBON, GLOW, 0.5),  # Fire2
    "2d35bcf0-e4d8-452c-97b1-3311be063130": Brush(RIBBON, LIT, 1),  # Flat
    "55303bc4-c749-4a72-98d9-d23e68e76e18": Brush(RIBBON, LIT, 1),  # FlatDeprecated
    "1154db9a-d976-a584-3a92-d61f9db8e200": Brush(RIBBON, LIT, 0),  # FlatGeometry
    "280c0a7a-aad8-416c-a7d2-df63d129ca70": Brush(RIBBON, LIT, 1),  # FlatSingleSided
    "1b897b7e-9b76-425a-b031-a867c48df409": Brush(RIBBON, LIT, 0.01),  # Gouache
    "4465b5ef-3605-bec4-2b3e-6b04508ddb6b": Brush(RIBBON, LIT, 0.01),  # GouacheSingleSided
    "cf019139-d41c-4eb0-a1d0-5cf54b0a42f3": Brush(RIBBON, GLOW, 0),  # Highlighter
    "dce872c2-7b49-4684-b59b-c45387949c5c": Brush(RIBBON, LIT, 0.2),  # Hypercolor
    "e8ef32b1-baa8-460a-9c2c-9cf8506794f5": Brush(RIBBON, LIT, 0.2),  # HypercolorSingleSided
    "f5c336cf-5108-4b40-ade9-c687504385ab": Brush(RIBBON, LIT, 0.2),  # Ink
    "7c972c27-d3c2-8af4-7bf8-5d9db8f0b7bb": Brush(RIBBON, LIT, 0.2),  # InkGeometry
    "c0012095-3ffd-4040-8ee1-fc180d346eaa": Brush(RIBBON, LIT, 0.2),  # InkSingleSided
    "1cf94f63-f57a-4a1a-ad14-295af4f5ab5c": Brush(RIBBON, LIT, 0.2),  # Lacewing
    "ddda8745-4bb5-ac54-88b6-d1480370583e": Brush(RIBBON, LIT, 0.1),  # LeakyPen
    "2241cd32-8ba2-48a5-9ee7-2caef7e9ed62": Brush(RIBBON, GLOW, 0.15),  # Light
    "c86c058d-1bda-2e94-08db-f3d6a96ac4a1": Brush(RIBBON, LIT, 0.1),  # MarbledRainbow
    "429ed64a-4e97-4466-84d3-145a861ef684": Brush(RIBBON, UNLIT, 0.1),  # Marker
    "66ec961b-e5ea-5464-4a97-c601ac31047c": Brush(RIBBON, UNLIT, 0),  # MarkerGeometry
    "f72ec0e7-a844-4e38-82e3-140c44772699": Brush(RIBBON, LIT, 0.2),  # OilPaint
    "4f48a0b1-3f88-c0b4-b9e3-c7ceea47d00b": Brush(RIBBON, LIT, 0.2),  # OilPaintGeometry
    "c515dad7-4393-4681-81ad-162ef052241b": Brush(RIBBON, LIT, 0.2),  # OilPaintSingleSided
    "f1114e2e-eb8d-4fde-915a-6e653b54e9f5": Brush(RIBBON, LIT, 0.2),  # Paper
    "c8c352e1-593f-1b94-1869-6896e28a4184": Brush(RIBBON, LIT, 0.2),  # PaperGeometry
    "759f1ebd-20cd-4720-8d41-234e0da63716": Brush(RIBBON, LIT, 0.2),  # PaperSingleSided
    "c33714d1-b2f9-412e-bd50-1884c9d46336": Brush(RIBBON, GLOW, 1),  # Plasma
    "c4f8b3e2-9d1a-5e7f-4c3b-8a6d2f9e1c7b": Brush(RIBBON, UNLIT, 0),  # QuillRibbon
    "abfbb2aa-70b4-4a5c-8126-8eedda2b3628": Brush(RIBBON, GLOW, 0.1),  # Race
    "ad1ad437-76e2-450d-a23a-e17f8310b960": Brush(RIBBON, GLOW, 0.1),  # Rainbow
    "f0a2298a-be80-432c-9fee-a86dcc06f4f9": Brush(RIBBON, LIT, 1),  # SingleSided
    "accb32f5-4509-454f-93f8-1df3fd31df1b": Brush(RIBBON, GLOW, 0),  # SoftHighlighter
    "bdf65db2-1fb7-4202-b5e0-c6b5e3ea851e": Brush(RIBBON, GLOW, 0.1),  # Space
    "44bb800a-fbc3-4592-8426-94ecb05ddec3": Brush(RIBBON, GLOW, 1),  # Streamers
    "0077f88c-d93a-42f3-b59b-b31c50cdb414": Brush(RIBBON, UNLIT, 0.2),  # Taffy
    "b468c1fb-f254-41ed-8ec9-57030bc5660c": Brush(RIBBON, LIT, 1),  # TaperedFlat
    "c8ccb53d-ae13-45ef-8afb-b730d81394eb": Brush(RIBBON, LIT, 1),  # TaperedFlatSingleSided
    "4aefba78-7e5e-4e66-8b1b-93c617b1c1a0": Brush(RIBBON, GLOW, 0),  # TaperedHighlighter
    "3d9755da-56c7-7294-9b1d-5ec349975f52": Brush(RIBBON, UNLIT, 0),  # TaperedHueShift
    "d90c6ad8-af0f-4b54-b422-e0f92abe1b3c": Brush(RIBBON, UNLIT, 0),  # TaperedMarker
    "ec4fa4d9-212e-df34-0afb-99330c2392d6": Brush(RIBBON, UNLIT, 0),  # TaperedMarkerGeometry
    "1a26b8c0-8a07-4f8a-9fac-d2ef36e0cad0": Brush(RIBBON, LIT, 0),  # TaperedMarker_Flat
    "39ee7377-7a9e-47a7-a0f8-0c77712f75d3": Brush(RIBBON, LIT, 1),  # ThickGeometry
    "75b32cf0-fdd6-4d89-a64b-e2a00b247b0f": Brush(RIBBON, LIT, 0.2),  # ThickPaint
    "fdf0326a-c0d1-4fed-b101-9db0ff6d071f": Brush(RIBBON, LIT, 0.2),  # ThickPaintSingleSided
    "d229d335-c334-495a-a801-660ac8a87360": Brush(RIBBON, GLOW, 0.15),  # VelvetInk
    "694a04b1-5099-7744-78b6-f3fd70bf3774": Brush(RIBBON, LIT, 0.2),  # WatercolorPaper
    "beba887a-41f8-9044-ab54-c5000821d294": Brush(RIBBON, LIT, 0.2),  # WatercolorPaperGeometry
    "10201aa3-ebc2-42d8-84b7-2e63f6eeb8ab": Brush(RIBBON, GLOW, 1),  # Waveform
    "d120944d-772f-4062-99c6-46a6f219eeaf": Brush(RIBBON, GLOW, 1),  # WaveformFFT
    "b67c0e81-ce6d-40a8-aeb0-ef036b081aa3": Brush(RIBBON, LIT, 0.1),  # WetPaint
    "d15e0c45-3ad5-5584-abd5-648f399f88f1": Brush(RIBBON, LIT, 0.3),  # WetPaintGeometry
    "dea67637-cd1a-27e4-c9b1-52f4bbcb84e5": Brush(RIBBON, LIT, 0.1),  # WetPaintSingleSided
    "5347acf0-a8e2-47b6-8346-30c70719d763": Brush(RIBBON, LIT, 0.1),  # WigglyGraphite
    "e814fef1-97fd-7194-4a2f-50c2bb918be2": Brush(RIBBON, LIT, 0.1),  # WigglyGraphiteSingleSided
    "7136a729-1aab-bd24-f8b2-ca88b6adfb67": Brush(RIBBON, GLOW, 1),  # Wind
    "2c1a6a63-6552-4d23-86d7-58f6fba8581b": Brush(RIBBON, GLOW, 0),  # Wireframe
    "eba3f993-f9a1-4d35-b84e-bb08f48981a4": Brush(TUBE, GLOW, 0.25),  # BubbleWand
    "0f0ff7b2-a677-45eb-a7d6-0cd7206f4816": Brush(TUBE, GLOW, 0.1, True),  # ChromaticWave
    "1caa6d7d-f015-3f54-3a4b-8b5354d39f81": Brush(TUBE, GLOW, 0.4, taper=2),  # Comet
    "4391aaaa-df73-4396-9e33-31e4e4930b27": Brush(TUBE, LIT, 0.5, True),  # Disco
    "4391ffaa-df73-4396-9e33-31e4e4930b27": Brush(TUBE, UNLIT, 0.5),  # FacetedTube
    "99aafe96-1645-44cd-99bd-979bc6ef37c5": Brush(TUBE, LIT, 0.1),  # Guts
    "2f212815-f4d3-c1a4-681a-feeaf9c6dc37": Brush(TUBE, LIT, 0.1),  # Icing
    "f8ba3d18-01fc-4d7b-b2d9-b99d10b8e7cf": Brush(TUBE, LIT, 0.1),  # KeijiroTube
    "4391aaaa-df81-4396-9e33-31e4e4930b27": Brush(TUBE, LIT, 1),  # LightWire
    "62fef968-e842-3224-4a0e-1fdb7cfb745c": Brush(TUBE, LIT, 0.1),  # LitWire
    "d381e0f5-3def-4a0d-8853-31e9200bcbda": Brush(TUBE, LIT, 0, width=0.5),  # Lofted
    "c5da2e70-a6e4-63a4-898c-5cfedef09c97": Brush(TUBE, LIT, 0.5),  # LoftedHueShift
    "f28c395c-a57d-464b-8f0b-558c59478fa3": Brush(TUBE, LIT, 0.1),  # Muscle
    "8e58ceea-7830-49b4-aba9-6215104ab52a": Brush(TUBE, LIT, 0.25),  # MylarTube
    "b2ffef01-eaaa-4ab5-aa64-95a2c4f5dbc6": Brush(TUBE, GLOW, 0.2, True),  # NeonPulse
    "e0abbc80-0f80-e854-4970-8924a0863dcc": Brush(TUBE, LIT, 1),  # Petal
    "b3e7f8c2-4d5a-1e9b-6c8f-3a7d2f1e9c4b": Brush(TUBE, UNLIT, 0),  # QuillCube
    "f1c4e3e7-2a9f-4b5d-8c3e-7d9a1f8e6b4c": Brush(TUBE, UNLIT, 0),  # QuillCylinder
    "a2d5f6b8-9c1e-4f3a-7b8d-2e6c9f4a1d5b": Brush(TUBE, UNLIT, 0),  # QuillEllipse
    "03a529e1-f519-3dd4-582d-2d5cd92c3f4f": Brush(TUBE, GLOW, 0),  # Rain
    "50e99447-3861-05f4-697d-a1b96e771b98": Brush(TUBE, GLOW, 1, taper=2),  # Sparks
    "cf7f0059-7aeb-53a4-2b67-c83d863a9ffa": Brush(TUBE, LIT, 0.5, taper=1),  # Spikes
    "d3f3b18a-da03-f694-b838-28ba8e749a98": Brush(TUBE, LIT, 0.9, True),  # Square3DPrintBrush
    "2e03b1bf-3ebd-4609-9d7e-f4cafadc4dfa": Brush(TUBE, LIT, 1),  # SquarePaper
    "9568870f-8594-60f4-1b20-dfbc8a5eac0e": Brush(TUBE, LIT, 1, taper=1),  # TaperedWire
    "4391385a-df73-4396-9e33-31e4e4930b27": Brush(TUBE, UNLIT, 0.1, True),  # Toon
    "c1c9b26d-673a-4dc6-b373-51715654ab96": Brush(TUBE, GLOW, 0.25),  # TubeAdditive
    "4bd9b7c4-131e-44c6-9c28-df105041457b": Brush(TUBE, LIT, 0.25),  # TubeDiffuse
    "9871385a-df73-4396-9e33-31e4e4930b27": Brush(TUBE, UNLIT, 0.1),  # TubeToonInverted
    "6f16e360-64ef-48a8-814b-53b580bf93d0": Brush(TUBE, UNLIT, 0.25),  # TubeUnlit
    "0f5820df-cb6b-4a6c-960e-56e4c8000eda": Brush(TUBE, GLOW, 1),  # WaveformTube
    "4391385a-cf83-4396-9e33-31e4e4930b27": Brush(TUBE, UNLIT, 0.1, True),  # Wire
    "89d104cd-d012-426b-b5b3-bbaee63ac43c": _SPRAY,  # Bubbles
    "6a1cf9f9-032c-45ec-311e-a6680bee32e9": Brush(RIBBON, UNLIT),  # DanceFloor
    "d1d991f2-e7a0-4cf1-b328-f57e915e6260": Brush(RIBBON, UNLIT),  # DotMarker
    "6a1cf9f9-032c-45ec-9b1d-a6680bee30f7": _SPRAY,  # Dots
    "02ffb866-7fb2-4d15-b761-1012cefb1360": _SPRAY,  # Embers
    "6a1cf9f9-032c-45ec-9b6e-a6680bee32e9": Brush(RIBBON, GLOW),  # HyperGrid
    "a8147ce1-005e-abe4-88e8-09a1eaadcc89": _SPRAY,  # RisingBubbles
    "70d79cca-b159-4f35-990c-f02193947fe8": Brush(shading=GLOW, width=0.01),  # Smoke
    "d902ed8b-d0d1-476c-a8de-878a79e3a34c": _SPRAY,  # Snow
    "0eb4db27-3f82-408d-b5a1-19ebd7d5b711": _SPRAY,  # Stars
    "6a1cf9f9-032c-45ec-9b6e-a6680bee30f7": Brush(RIBBON, GLOW),  # WaveformParticles
}
