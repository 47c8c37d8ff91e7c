//go:build opencv

#include <cstdint>
#include <opencv2/imgproc.hpp>

extern "C" const char *opencv_version() { return CV_VERSION; }

extern "C" void opencv_threads(int threads) { cv::setNumThreads(threads); }

extern "C" void opencv_warp(int calls, uint16_t *dst, uint16_t *src, int width, int height, double *m) {
	cv::Mat from(height, width, CV_16UC1, src), to(height, width, CV_16UC1, dst), matrix(3, 3, CV_64F, m);
	while (calls--)
		cv::warpPerspective(from, to, matrix, to.size(), cv::INTER_LINEAR | cv::WARP_INVERSE_MAP, cv::BORDER_CONSTANT);
}
