"""The pages for the public: a site's form, and each asker's tracking link."""
