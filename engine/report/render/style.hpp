#pragma once

#include <string_view>

namespace foldspan::report {

/// The CSS of the drawings. Colours are Okabe and Ito's, and none carries a meaning that shape, dashes or shade do not.
inline constexpr std::string_view drawing_styles = R"css(
text{font-size:12px;fill:#1a1a1a;white-space:pre;font-variant-numeric:tabular-nums}
.mid{text-anchor:middle}.end{text-anchor:end}
.tick{font-size:11px}.tiny{font-size:8px}.light{fill:#fff}.quiet{fill:#555}.bold{font-weight:700}
path{fill:none}
.axis{fill:none;stroke:#444}
.grid{stroke:#e8e8e8}
.guide{stroke:#666;stroke-dasharray:4 3}
.interval{stroke:#0072b2;stroke-width:2}
.point{fill:#0072b2;stroke:#0072b2;stroke-width:1.6}
.box{fill:#d6e8f4;stroke:#444}
.open{fill:#fff}
.median{stroke:#1a1a1a;stroke-width:2.2}
.training{stroke:#d55e00}
.dots{stroke:#0072b2;stroke-opacity:.7;stroke-width:4.2;stroke-linecap:round}
.fine{stroke-width:2.8}
.bar{fill:#0072b2}
.muted{fill:#9aa5ad;stroke:#fff;stroke-width:.5}
.observed{stroke:#d55e00;stroke-width:2.2}
.band{stroke:#b9d7ea;stroke-width:1.4}
.missed{stroke:#d55e00;stroke-width:1.3}
.clique{stroke:#0072b2;stroke-width:3.5;stroke-linecap:round}
.curve{stroke-width:1.7;stroke-linejoin:round}
.other{stroke:#bbb;stroke-width:.8}
.line0{stroke:#0072b2}
.line1{stroke:#d55e00;stroke-dasharray:6 2.5}
.line2{stroke:#009e73;stroke-dasharray:2 2}
.line3{stroke:#1a1a1a;stroke-dasharray:8 2.5 2 2.5}
.line4{stroke:#cc79a7;stroke-dasharray:13 3}
.line5{stroke:#e69f00;stroke-dasharray:4 4}
.line6{stroke:#56b4e9;stroke-dasharray:8 2 2 2 2 2}
.mark{stroke-width:1.2;stroke-dasharray:none}
.thin{stroke-width:1.2;stroke-linejoin:round}
.ribbon{fill:#c9dff0}
.faint{fill:#000;fill-opacity:.07}
.dots.training{stroke:#d55e00}
.shade1{fill:#e4eff7}.shade2{fill:#c9dff0}.shade3{fill:#a9cce6}.shade4{fill:#86b6da}
.shade5{fill:#629fcc}.shade6{fill:#2f76b0}.shade7{fill:#195f99}.shade8{fill:#0a4778}
)css";

inline constexpr std::string_view page_styles = R"css(
html{background:#fff;color:#1a1a1a;-webkit-text-size-adjust:100%}
body{max-width:760px;margin:0 auto;padding:36px 20px 48px;overflow-wrap:anywhere;
font:15px/1.5 Charter,"Bitstream Charter","Charis SIL",Georgia,serif}
h1,h2,figure,table,dl,.notes,.kicker,footer{font-family:"Helvetica Neue",Arial,"Liberation Sans",sans-serif}
.kicker{margin:0;font-size:12px;letter-spacing:.08em;text-transform:uppercase;color:#555}
h1{margin:2px 0 16px;font-size:26px;line-height:1.25}
h2{margin:34px 0 10px;padding-bottom:4px;border-bottom:1px solid #bbb;font-size:17px;break-after:avoid}
p{margin:8px 0}
details{margin:14px 0}summary{cursor:pointer;color:#0a4778}summary h2{display:inline;border:0;font-size:15px}
.verdict,.warnings{margin:14px 0;padding:8px 16px;border-left:4px solid #0072b2;background:#f2f7fb}
.headline{font-size:18px;font-weight:700;line-height:1.35}
.warnings{border-left:4px double #d55e00;background:#fdf6ef;font-size:14px}
.warnings h2{margin:4px 0;padding:0;border:0;font-size:14px}
.warnings ul{margin:4px 0;padding-left:20px}
dl{display:grid;grid-template-columns:max-content 1fr;gap:3px 16px;margin:18px 0;font-size:13px}
dt{font-weight:700}
dd{margin:0;min-width:0}
figure,.table{margin:20px 0}
figcaption,.caption{font:13px/1.45 "Helvetica Neue",Arial,"Liberation Sans",sans-serif;color:#333}
figcaption{margin-top:6px;break-before:avoid}
.caption{margin:0 0 6px;break-after:avoid}
.scroll{overflow-x:auto;margin-bottom:8px}
table{width:100%;border-collapse:collapse;border-block:1.5px solid #1a1a1a;font-size:12.5px;line-height:1.35;
font-variant-numeric:tabular-nums}
table.narrow{width:auto;min-width:50%}
th,td{padding:3px 6px;text-align:left;vertical-align:baseline}
thead th{border-bottom:1px solid #1a1a1a;padding-block:5px;vertical-align:bottom;overflow-wrap:break-word}
tbody th{font-weight:400}
tbody{white-space:nowrap}
.long{min-width:9em;white-space:normal}
tr{break-inside:avoid}
tr.first>*{border-top:1px solid #ddd}
.n{text-align:right}
.n+td:not([class]),.n+th:not([class]){padding-left:14px}
.range{color:#555;font-size:11.5px}
span.range{display:block}
td.range{width:1%;padding-left:0;text-align:right}
.notes{margin:2px 0;font-size:12px;color:#444}
.panels{display:flex;flex-wrap:wrap;justify-content:center;gap:14px 2.6%}
.panel{width:100%;break-inside:avoid;text-align:center}
.of2 .panel{width:48.7%}
.of3 .panel{width:31.6%}
.title{margin:0 0 2px;font-size:12.5px;font-weight:700;line-height:1.3}
.panel>svg{display:block;max-width:100%;height:auto;margin:0 auto}
.legend{margin:2px 0 0 12%;padding:0;list-style:none;font-size:11.5px;line-height:1.4;text-align:left}
.legend li{padding-left:36px;text-indent:-36px}
.legend svg{margin-right:6px}
.references{margin:12px 0;padding:0;list-style:none;font-size:13px}
.references li{margin:3px 0;padding-left:20px;text-indent:-20px}
footer{margin-top:32px;padding-top:8px;border-top:1px solid #bbb;font-size:12px;color:#555}
footer+.kicker{margin-top:64px;break-before:page}
@media screen and (max-width:560px){.of2 .panel,.of3 .panel{width:100%}}
@page{margin:16mm 14mm}
@media print{::details-content{content-visibility:visible}
body{max-width:none;padding:0;font-size:10.5pt;print-color-adjust:exact}
table{font-size:11.3px}.range{font-size:10.4px}.scroll{overflow:visible}figure,.short{break-inside:avoid}}
)css";

}  // namespace foldspan::report
