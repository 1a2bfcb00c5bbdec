// What the stand-in and a kernel that was compiled for the host know of each other. It is pasted in front of every
// kernel, so it includes nothing: headers would take longer to compile than the kernel does.

struct StandinRange {
  unsigned long start;
  unsigned long bytes;
};

struct StandinParameter {
  int bytes;
  bool is_pointer;
};

struct StandinIndex {
  unsigned x;
};

struct StandinKernel {
  // Set by the kernel.
  int parameter_count;
  const StandinParameter* parameters;
  void (*run_thread)(const unsigned long* arguments);
  char* shared_start;
  char* shared_end;

  // Set by the stand-in, for each launch.
  const StandinRange* ranges;  // all the memory that may be touched, besides the kernel's own
  int range_count;
  void (*barrier)();
  void (*violation)(const char* what);
  StandinIndex thread;
  StandinIndex group;
  StandinIndex groups;
};
