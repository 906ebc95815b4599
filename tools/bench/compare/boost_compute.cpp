// The jobs in Boost.Compute, with every output allocated beforehand. It takes the arguments that follow PEER
// in peer.py, and prints the same lines.
#define CL_TARGET_OPENCL_VERSION 120

#include <boost/algorithm/string/trim.hpp>
#include <boost/compute/algorithm.hpp>
#include <boost/compute/algorithm/transform_if.hpp>
#include <boost/compute/container/vector.hpp>
#include <boost/compute/core.hpp>
#include <boost/compute/functional.hpp>
#include <boost/compute/iterator/zip_iterator.hpp>
#include <boost/compute/lambda.hpp>
#include <boost/version.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <fstream>
#include <numeric>
#include <set>
#include <string>
#include <vector>

namespace compute = boost::compute;
using compute::lambda::_1;
using compute::lambda::_2;

namespace
{

constexpr size_t most_samples = 1000, fewest_repeats = 3, small_calls = 1000, small_count = 1024;
constexpr double patience_ms = 1000;
constexpr float fill_value = 2.5F, threshold = 4;

template <class T> struct span {
    compute::buffer_iterator<T> first;
    size_t size;
};

struct bench {
    compute::command_queue queue;
    std::set<std::string> wanted;
    size_t count, repeats;
    compute::vector<float> x, y, z;
    compute::vector<int> keys, sorted;

    template <class T> void load(compute::vector<T> &array, const std::string &path)
    {
        std::ifstream file;
        file.exceptions(std::ios::failbit);
        file.open(path, std::ios::binary | std::ios::ate);
        std::vector<T> host(static_cast<size_t>(file.tellg()) / sizeof(T));
        file.seekg(0).read(reinterpret_cast<char *>(host.data()), host.size() * sizeof(T));
        array.assign(host.begin(), host.end(), queue);
    }

    bench(const compute::context &context, const std::string &folder)
        : queue(context, context.get_device()), x(context), y(context), z(context), keys(context),
          sorted(context)
    {
        load(x, folder + "/x.float32");
        load(y, folder + "/y.float32");
        load(keys, folder + "/keys.int32");
        z.resize(x.size(), queue);
        sorted.resize(keys.size(), queue);
    }

    static void print_element(double value)
    {
        std::isfinite(value) ? std::printf("%.17g", value) : std::printf("NaN");
    }

    static void print_sample(double value)
    {
        std::printf("\"size\": 1, \"sample\": [");
        print_element(value);
    }

    template <class T> void print_sample(span<T> result)
    {
        std::printf("\"size\": %zu, \"sample\": [", result.size);
        const size_t step = result.size / most_samples + 1;
        for (size_t i = (result.size - 1) % step; i < result.size; i += step) {
            print_element((result.first + i).read(queue));
            std::fputs(i + step < result.size ? ", " : "", stdout);
        }
    }

    template <class Work> double milliseconds_of(Work work)
    {
        const auto start = std::chrono::steady_clock::now();
        work();
        queue.finish();
        return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
    }

    // `work` returns its result: a span on the device, or a number.
    template <class Work> void time(const std::string &job, Work work)
    {
        if (!wanted.count(job))
            return;
        compute::fill(z.begin(), z.end(), NAN, queue);
        milliseconds_of(work);
        const auto result = work();
        queue.finish();
        std::vector<double> times;
        while (times.size() < repeats && (times.size() < fewest_repeats ||
                                          std::accumulate(times.begin(), times.end(), 0.0) < patience_ms))
            times.push_back(milliseconds_of(work));
        std::sort(times.begin(), times.end());
        std::printf("{\"job\": \"%s\", \"form\": \"plain\", \"ms\": %.6g, ", job.c_str(),
                    times[times.size() / 2]);
        print_sample(result);
        std::printf("]}\n");
        std::fflush(stdout);
    }

    void time_basic(const std::string &ending, size_t first)
    {
        const auto a = x.begin() + first, end = a + count, b = y.begin() + 3 * first, out = z.begin() + first;
        const span<float> written{out, count};
        const auto unary = [&](const char *job, auto function) {
            time(job + ending, [&] { return compute::transform(a, end, out, function, queue), written; });
        };
        const auto binary = [&](const char *job, auto function) {
            time(job + ending, [&] { return compute::transform(a, end, b, out, function, queue), written; });
        };
        const auto reduction = [&](const char *job, auto function) {
            time(job + ending, [&] {
                return compute::reduce(a, end, out, function, queue), span<float>{out, 1};
            });
        };
        binary("add", compute::plus<float>());
        binary("fused", _1 * _2 + _1 * _1);
        binary("clip", compute::lambda::min(compute::lambda::max(_1, 1.0F), _2));
        unary("sin", compute::sin<float>());
        unary("exp", compute::exp<float>());
        unary("log", compute::log<float>());
        unary("tanh", compute::tanh<float>());
        reduction("sum", compute::plus<float>());
        reduction("min", compute::min<float>());
        reduction("max", compute::max<float>());
        time("fill" + ending, [&] { return compute::fill(out, out + count, fill_value, queue), written; });
        time("dot" + ending, [&] { // inner_product is serial for floats
            compute::transform_reduce(a, end, b, out, compute::multiplies<float>(), compute::plus<float>(),
                                      queue);
            return span<float>{out, 1};
        });
        time("argmax" + ending, [&] { return static_cast<double>(compute::max_element(a, end, queue) - a); });
        time("cumulative_sum" + ending, [&] { return compute::inclusive_scan(a, end, out, queue), written; });
    }

    void time_others()
    {
        time("compare_and_select", [&] {
            using compute::lambda::get;
            const auto pairs = compute::make_zip_iterator(boost::make_tuple(x.begin(), y.begin()));
            const auto end = compute::transform_if(pairs, pairs + count, z.begin(), get<0>(_1),
                                                   get<1>(_1) > threshold, queue);
            return span<float>{z.begin(), static_cast<size_t>(end - z.begin())};
        });
        time("sort", [&] {
            compute::copy(keys.begin(), keys.end(), sorted.begin(), queue);
            compute::sort(sorted.begin(), sorted.end(), queue);
            return span<int>{sorted.begin(), sorted.size()};
        });
        time("small_adds", [&] {
            for (size_t i = 0; i < small_calls; i++)
                compute::transform(x.begin(), x.begin() + small_count, y.begin(), z.begin(),
                                   compute::plus<float>(), queue);
            return span<float>{z.begin(), small_count};
        });
    }
};

} // namespace

int main(int argc, char **argv)
try {
    const std::vector<std::string> words(argv + 1, argv + argc);
    for (const compute::device &device : compute::system::devices()) {
        if (boost::trim_copy(device.platform().name()) != words.at(4) ||
            boost::trim_copy(device.name()) != words.at(5))
            continue;
        bench peer(compute::context(device), words[0]);
        peer.count = size_t(1) << std::stoi(words[1]);
        peer.repeats = std::stoul(words[2]);
        for (size_t i = 6; i < words.size(); i++)
            peer.wanted.insert(words[i].substr(words[i].find(':') + 1));
        std::printf("{\"version\": \"%d.%d\"}\n", BOOST_VERSION / 100000, BOOST_VERSION / 100 % 1000);
        peer.time_basic("", 0);
        peer.time_basic("+1", 1);
        peer.time_others();
        return 0;
    }
    std::puts("{\"skipped\": \"it does not see the device\"}");
} catch (const std::exception &error) {
    std::fprintf(stderr, "Boost.Compute: %s\n", error.what());
    return 1;
}
