//! Whether an asset is really shown, and whether a picture stands in for the page.

use base64::{Engine, prelude::BASE64_STANDARD};
use image::imageops;

use super::*;

const IMG: &str = "<img src='hero.png'>";

fn hero() -> RgbaImage {
    RgbaImage::from_fn(100, 60, |x, y| {
        Rgba([2 * x as u8, 3 * y as u8, 60 + 50 * ((x / 10 + y / 10) % 2) as u8, 255])
    })
}

/// What stands at the top of the page is laid over the hero's place.
fn page(body: &str) -> String {
    format!(
        "<!doctype html><style>body {{ margin: 0 }} body > * {{ position: absolute; left: 20px; top: 20px; \
         width: 100px; height: 60px }} footer {{ top: 100px; width: 200px; height: 30px; background: #123 }}\
         </style>{body}<footer></footer>"
    )
}

/// A comp for each body, all with the same picture and the same image region.
fn check_bodies(bodies: &[(&str, &str)]) -> Run {
    let project = Project::new();
    write_image(&project, "hero.png", &hero());
    write_image(&project, "twin.webp", &hero());
    project.write("hero.html", page(IMG));
    approve(&project, "/hero.html", "design.png", [240, 160], "");
    let comps = bodies.iter().map(|(name, body)| {
        project.write(&format!("{name}.html"), page(body));
        format!(
            "[[comp]]\nname = '{name}'\npage = '/{name}.html'\nimage = 'design.png'\n\
             regions = [{{ name = 'hero', kind = 'image', box = [20, 20, 100, 60], asset = 'hero.png' }}]\n"
        )
    });
    check(project.write("parity.toml", comps.collect::<String>()))
}

#[test]
fn an_asset_is_measured_in_an_img_a_background_or_a_pseudo_element() {
    let pseudo = |name: &str| {
        format!(
            "<style>p::{name} {{ content: ''; display: block; height: 60px; background: url(hero.png) }} \
                 p {{ margin: 0 }}</style><p></p>"
        )
    };
    let bodies = [
        ("img", "<img src='hero.png?v=2#top'>"),
        ("layers", "<div style='background: linear-gradient(#0000, #0000), url(hero.png), red'></div>"),
        ("before", &pseudo("before")),
        ("after", &pseudo("after")),
        ("moving", "<div style='background: url(hero.png) 0 0 / 100px 60px; transition: all 1h 1m'></div>"),
        ("insistent", "<style>#a#a { object-position: 0 0 !important }</style><img id=a src='hero.png'>"),
        (
            "stacked",
            "<img id=under src='hero.png'><img id=over src='hero.png'><img id=off hidden src='hero.png'>",
        ),
    ];
    let run = check_bodies(&bodies).exits(0);
    for (name, _) in bodies {
        assert_reason(&run, name, "hero (asset)", "hero.png paints 6000 of 6000 px");
    }
    let apart = "#under from /hero.png: 0 px, #over from /hero.png: 0 px, #off from /hero.png: 0 px";
    assert_reason(&run, "stacked", "hero (asset)", apart);
}

#[test]
fn an_asset_that_is_covered_hidden_or_replaced_fails_under_perfect_scores() {
    let run = check_bodies(&[
        ("covered", "<img src='hero.png'><img src='twin.webp'>"),
        ("faint", "<img src='twin.webp'><img src='hero.png' style='opacity: 0.01'>"),
        ("layer", "<div style='background: url(twin.webp), url(hero.png)'></div>"),
        ("replaced", "<img src='twin.webp'>"),
    ]);
    let run = run.exits(1);
    assert_eq!(
        failures(&run),
        ["covered", "faint", "layer", "replaced"].map(|name| format!("{name}/main/hero (asset)"))
    );
    assert_reason(&run, "covered", "hero (asset)", "hero.png paints 0 of 6000 px");
    assert_reason(&run, "replaced", "hero (asset)", "no image on it has that file's bytes");
}

#[test]
fn what_can_not_be_measured_is_a_named_coverage_failure() {
    let canvas = "<canvas width=100 height=60></canvas><script>const image = new Image(); image.src = 'hero.png'; \
                  image.onload = () => document.querySelector('canvas').getContext('2d').drawImage(image, 0, 0)</script>";
    let reacting = |reaction: &str| {
        format!("<img src='hero.png' style='transition: object-position 1s' ontransitionend=\"{reaction}\">")
    };
    let cases = [
        ("canvas", canvas),
        ("svg", "<svg><image href='hero.png'/></svg>"),
        ("shadow-content", "<div><template shadowrootmode=closed><img src='hero.png'></template></div>"),
        ("suppression-overridden", "<img src='hero.png' style='object-position: 0 0 !important'>"),
        ("not-restored", &reacting("this.title += 'seen'")),
    ];
    let run = check_bodies(&cases).exits(1);
    for (kind, _) in cases {
        assert!(failures(&run).contains(&format!("{kind}/main/hero (asset)")), "{kind}");
        assert_reason(&run, kind, "hero (asset)", &format!("coverage failure {kind}: "));
    }
}

#[test]
fn the_comp_pasted_in_as_a_picture_fails_however_it_gets_there() {
    let project = button();
    let picture = image::open(project.path("design/button.png")).unwrap().into_rgba8();
    write_image(&project, "art.webp", &picture);
    write_image(&project, "top.png", &imageops::crop_imm(&picture, 0, 0, 640, 70).to_image());
    let inline = BASE64_STANDARD.encode(fs::read(project.path("art.webp")).unwrap());
    let cases = [
        ("<img src='design/button.png'>".to_owned(), "/design/button.png is a copy of the comp"),
        ("<body style='background: url(art.webp)'>".into(), "/art.webp is a copy of the comp"),
        (format!("<img src='data:image/webp;base64,{inline}'>"), "holds an image that is a copy of the comp"),
        (
            "<header></header><img src='top.png'>".into(),
            "nothing is left of \"save\" without the page's images",
        ),
    ];
    for (body, objection) in cases {
        project.write("button.html", format!("<!doctype html><link rel=stylesheet href=button.css><style>img {{ display: block }}</style>{body}"));
        let run = check(&project).exits(1);
        assert_eq!(failures(&run), ["button/main/page (images)"]);
        assert_reason(&run, "button", "page (images)", objection);
    }
}

#[test]
fn a_marked_crop_is_rejected_unless_its_region_is_a_texture() {
    let project = Project::new();
    write_image(&project, "hero.png", &hero());
    project.write("index.html", page(IMG));
    approve(&project, "/", "design.png", [240, 160], "");
    project.write(
        "parity.toml",
        "[[comp]]\nname = 'home'\npage = '/'\nimage = 'design.png'\n\
         regions = [{ name = 'hero', kind = 'image', box = [20, 20, 100, 60], asset = 'hero.png' }]",
    );
    project.parity(&["comp", "crop", "home", "hero", "hero.png"]).exits(2).says("can't create hero.png");
    fs::remove_file(project.path("hero.png")).unwrap();
    assert_reason(&check(&project).exits(1), "home", "hero (asset)", "hero.png doesn't exist");

    project.parity(&["comp", "crop", "home", "hero", "hero.png"]).exits(0);
    assert_eq!(image::open(project.path("hero.png")).unwrap().into_rgba8(), hero());
    assert_reason(&check(&project).exits(1), "home", "hero (asset)", "the mark parity:crop-of");

    let mut encoder = png::Encoder::new(fs::File::create(project.path("hero.png")).unwrap(), 100, 60);
    encoder.set_color(png::ColorType::Rgba);
    encoder.add_text_chunk("impeccable:crop-of".into(), "design.png".into()).unwrap();
    encoder.add_text_chunk("texture".into(), "true".into()).unwrap();
    encoder.write_header().unwrap().write_image_data(&hero()).unwrap();
    assert_reason(&check(&project).exits(1), "home", "hero (asset)", "the mark impeccable:crop-of");

    check(project.replace("parity.toml", "'hero.png'", "'hero.png', texture = true")).exits(0);
}
