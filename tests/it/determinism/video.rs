use super::*;

fn with_clip(page: &str) -> Project {
    let project = twins(&format!("pages = ['/{page}']\nexplore.enabled = false"));
    let clip = std::fs::read(repository("seeds/gauntlet/before/assets/clip.webm")).unwrap();
    project.write("old/clip.webm", &clip).write("new/clip.webm", &clip);
    project
}

#[test]
fn a_video_shows_the_last_of_several_quick_seeks() {
    let project = with_clip("seeks.html");
    project.replace("old/seeks.html", "[0.1, 0.2, 0.3, 0.42]", "[0.42]");
    compare(&project).exits(0);

    project.replace("new/seeks.html", "0.3, 0.42]", "0.3]");
    assert_eq!(compare(&project).exits(1).result("/seeks.html", "pixels")["status"], "fail");
}

#[test]
fn a_video_in_a_frame_does_not_play() {
    let project = with_clip("framed-video.html");
    project.replace("old/video.html", "video.currentTime", "0");
    compare(&project).exits(0);
}
