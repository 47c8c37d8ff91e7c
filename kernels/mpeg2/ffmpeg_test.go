package mpeg2

import (
	"bytes"
	"fmt"
	"math"
	"os/exec"
	"strings"
	"testing"
)

// ffmpeg returns what that program writes, given some arguments that hold no spaces.
func ffmpeg(t *testing.T, in []byte, arguments string) []byte {
	t.Helper()
	if _, err := exec.LookPath("ffmpeg"); err != nil {
		t.Skip("ffmpeg, which is the judge here, is not installed")
	}
	var complaints bytes.Buffer
	words := strings.Fields("-v error -threads 1 " + arguments + " -threads 1 -")
	command := exec.CommandContext(t.Context(), "ffmpeg", words...)
	command.Stdin = bytes.NewReader(in)
	command.Stderr = &complaints
	out, err := command.Output()
	if err != nil {
		t.Fatalf("ffmpeg %s: %v: %s", arguments, err, &complaints)
	}
	return out
}

// agreeWithFFmpeg wants the same format and frames, with each plane of each frame within 50 dB.
func agreeWithFFmpeg(t *testing.T, stream []byte) {
	t.Helper()
	theirs := ffmpeg(t, stream, "-f mpegvideo -i - -vsync passthrough -f yuv4mpegpipe")
	v := mustOpen(t, stream)
	header, got, _ := bytes.Cut(y4m(t, v, Options{}), []byte("\n"))
	theirHeader, want, _ := bytes.Cut(theirs, []byte("\n"))
	if !bytes.HasPrefix(theirHeader, header) || len(got) != len(want) {
		t.Fatalf("we write %s and %d bytes, and ffmpeg %s and %d", header, len(got), theirHeader, len(want))
	}
	chroma := (v.Width + 1) / 2 * ((v.Height + 1) / 2)
	worst := math.Inf(1) // in dB
	at := 0
	for range v.Pictures {
		at += len("FRAME\n")
		for _, samples := range []int{v.Width * v.Height, chroma, chroma} {
			squares := 0
			for end := at + samples; at < end; at++ {
				difference := int(got[at]) - int(want[at])
				squares += difference * difference
			}
			worst = min(worst, 10*math.Log10(255*255*float64(samples)/float64(squares)))
		}
	}
	t.Logf("the worst plane is within %.1f dB", worst)
	if worst < 50 {
		t.Error("that is under 50")
	}
}

func TestAgreesWithFFmpeg(t *testing.T) {
	const (
		fields = "-flags +ildct+ilme "
		// These follow the test pattern, in its filter graph.
		scrolled = ",scroll=h=0.07:v=0.05"
		woven    = scrolled + ",tinterlace=interleave_top"
		noisy    = ",noise=alls=70:allf=t"
	)
	var rising, uneven []string
	for i := range 64 {
		rising = append(rising, fmt.Sprint(8+i))
		uneven = append(uneven, fmt.Sprint(9+i*37%50))
	}
	matrices := "-intra_matrix " + strings.Join(rising, ",") + " -inter_matrix " + strings.Join(uneven, ",")

	for name, c := range map[string]struct{ source, options string }{
		"defaults":     {"640x96", "-frames 14"},
		"a long group": {"96x64" + scrolled, "-frames 100 -g 100 -q 2"},
		"B pictures": {
			"640x96", "-frames 14 -bf 3 -g 8 -q 6 -mbd rd -aspect 16:9 -seq_disp_ext 1 -scan_offset 1",
		},
		"closed groups":     {"176x144" + scrolled, "-frames 14 -bf 2 -g 6 -flags +cgop -sc_threshold 1000000000"},
		"fields":            {"352x208" + woven, fields + "-frames 10 -bf 2 -q 3 -top 1 -mbd bits"},
		"alternate scan":    {"176x144" + woven, fields + "-frames 7 -bf 1 -q 2 -top 0 -alternate_scan 1 " + matrices},
		"intra codes":       {"176x144" + noisy, "-frames 8 -g 1 -b:v 2M -intra_vlc 1 -dc 9"},
		"non-linear scales": {"176x144" + noisy, "-frames 9 -bf 2 -non_linear_quant 1 -qmax 28 -lumi_mask 0.5 -dc 10"},
		"fine steps":        {"176x144" + noisy, "-frames 4 -bf 1 -qmin 1 -q 1 -dc 11 -r 15 " + matrices},
		"short slices":      {"352x96" + scrolled, "-frames 7 -bf 2 -q 4 -ps 60"},
		"padding":           {"64x48", "-frames 7 -b:v 3M -minrate 3M -maxrate 3M -bufsize 300k"},
		"an odd size":       {"176x144" + woven + ",scale=131:77", fields + "-frames 7 -bf 2 -q 3"},
		"one macroblock":    {"16x16,scale=3:5", "-frames 7 -bf 2"},
		"high definition":   {"1920x1088,scroll=h=0.01:v=0.02", "-frames 3 -bf 1 -q 8"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			agreeWithFFmpeg(t, ffmpeg(t, nil, "-f lavfi -i testsrc2=r=50:s="+c.source+" "+c.options+" -f mpeg2video"))
		})
	}
	t.Run("our clip", func(t *testing.T) { agreeWithFFmpeg(t, Clip()) })
	t.Run("an open start", func(t *testing.T) { agreeWithFFmpeg(t, secondGroup(sample(t))) })
	t.Run("a matrix extension", func(t *testing.T) { agreeWithFFmpeg(t, withMatrixExtension(sample(t))) })
}

func TestContainersAreRefusedWithACommandThatWorks(t *testing.T) {
	for _, format := range []string{"vob", "mpegts"} {
		file := ffmpeg(t, nil, "-f lavfi -i testsrc2=s=64x48 -frames 5 -c:v mpeg2video -f "+format)
		_, err := Open(file)
		_, command, found := strings.Cut(fmt.Sprint(err), "ffmpeg ")
		if !found {
			t.Fatalf("%s gives %v", format, err)
		}
		stream := ffmpeg(t, file, strings.NewReplacer("FILE", "-", "video.m2v", "").Replace(command))
		v := mustOpen(t, stream)
		if len(v.Pictures) != 5 {
			t.Errorf("%s gives %d pictures", format, len(v.Pictures))
		}
	}
}
